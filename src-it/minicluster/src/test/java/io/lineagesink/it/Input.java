package io.lineagesink.it;

import io.lineagesink.testkit.Feed;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a scenario's input in batches, and keeps account of what each branch must hold. */
final class Input {
  static final int ROWS = 100;

  private final Map<Branch, List<TableRow>> added = new HashMap<>();
  private final Map<Branch, List<TableRow>> removed = new HashMap<>();
  private final boolean upsert;
  private Feed feed = new Feed();
  private long nextId;

  Input(boolean upsert) {
    this.upsert = upsert;
  }

  Feed feed() {
    return feed;
  }

  /** Feeds one batch of {@link #ROWS} rows, and returns them. */
  List<TableRow> write(Branch branch) {
    if (upsert) {
      // Each key twice, and half of them known from earlier batches.
      long firstId = written(branch).size() / 4;
      feed.addKeys(branch.table(), branch.name(), firstId, ROWS / 2);
      feed.addKeys(branch.table(), branch.name(), firstId, ROWS / 2);
    } else {
      feed.addKeys(branch.table(), branch.name(), nextId, ROWS);
      nextId += ROWS;
    }
    List<TableRow> rows = written(branch);
    return rows.subList(rows.size() - ROWS, rows.size());
  }

  /** How many rows of a batch our sinks write to files: one for each key. */
  long stored() {
    return upsert ? ROWS / 2 : ROWS;
  }

  /** Begins a new feed for a new job. The branch must keep the rows of the old one. */
  Feed switchFeed(Branch branch) {
    alsoExpect(branch, written(branch));
    feed = new Feed();
    return feed;
  }

  List<TableRow> written(Branch branch) {
    return feed.appended(branch.table(), branch.name());
  }

  /** Rows of another writer or branch, or repeats that the operator has accepted. */
  void alsoExpect(Branch branch, List<TableRow> rows) {
    added.computeIfAbsent(branch, unused -> new ArrayList<>()).addAll(rows);
  }

  /** Rows that the operator has given up. */
  void giveUp(Branch branch, List<TableRow> rows) {
    removed.computeIfAbsent(branch, unused -> new ArrayList<>()).addAll(rows);
  }

  List<TableRow> expected(Branch branch) {
    List<TableRow> rows = new ArrayList<>(added.getOrDefault(branch, List.of()));
    rows.addAll(upsert ? feed.upserted(branch.table(), branch.name()) : written(branch));
    return Tables.minus(rows, removed.getOrDefault(branch, List.of()));
  }
}
