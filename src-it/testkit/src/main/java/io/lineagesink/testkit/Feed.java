package io.lineagesink.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import javax.annotation.Nullable;
import org.apache.iceberg.SnapshotRef;

/**
 * A log of events that a test appends to. Like a Kafka partition, any number of jobs can read it,
 * each from the position in its own checkpoint.
 */
public final class Feed {
  private final List<Event> events = new ArrayList<>();
  private CompletableFuture<Void> changed = new CompletableFuture<>();
  private boolean ended;

  /** Adds rows with new IDs for the table's main branch. */
  public void add(String table, int rows) {
    add(table, SnapshotRef.MAIN_BRANCH, rows);
  }

  /** Adds rows with new IDs. */
  public synchronized void add(String table, String branch, int rows) {
    addKeys(table, branch, events.size(), rows);
  }

  /** Adds rows with the IDs from {@code firstId} on, each with data that no other row has. */
  public synchronized void addKeys(String table, String branch, long firstId, int rows) {
    for (int i = 0; i < rows; i++) {
      events.add(new Event(table, branch, firstId + i, "e" + events.size()));
    }
    wake();
  }

  /** Ends the input after the events so far. */
  public synchronized void end() {
    ended = true;
    wake();
  }

  public synchronized int size() {
    return events.size();
  }

  /** Every event so far, in order. */
  public synchronized List<Event> events() {
    return List.copyOf(events);
  }

  /** What the table's main branch must hold if every event is appended once. */
  public List<TableRow> appended(String table) {
    return appended(table, SnapshotRef.MAIN_BRANCH);
  }

  /** What the branch must gain if every event is appended once. */
  public List<TableRow> appended(String table, String branch) {
    return events().stream()
        .filter(event -> event.table().equals(table) && event.branch().equals(branch))
        .map(Event::row)
        .toList();
  }

  /** What the branch must hold if every event is upserted in order. */
  public List<TableRow> upserted(String table, String branch) {
    Map<Long, TableRow> latest = new TreeMap<>();
    appended(table, branch).forEach(row -> latest.put(row.id(), row));
    return List.copyOf(latest.values());
  }

  synchronized @Nullable Event at(int position) {
    return position < events.size() ? events.get(position) : null;
  }

  synchronized boolean endsAt(int position) {
    return ended && position >= events.size();
  }

  /** Completes at the next {@link #wake}. Take it before looking at what it guards. */
  synchronized CompletableFuture<Void> changed() {
    return changed;
  }

  synchronized void wake() {
    changed.complete(null);
    changed = new CompletableFuture<>();
  }
}
