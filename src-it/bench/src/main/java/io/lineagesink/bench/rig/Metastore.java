package io.lineagesink.bench.rig;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;

/** The catalog's database: a pointer per table, swapped atomically. It notes when rows arrive. */
final class Metastore {
  private record Entry(String location, long rows, long grewAtMillis) {}

  private final Path root;
  private final Map<TableIdentifier, Entry> entries = new ConcurrentHashMap<>();
  private final Map<Long, CompletableFuture<Long>> watched = new HashMap<>();
  private long rows;

  Metastore(Path root) {
    this.root = root;
  }

  String directory(TableIdentifier table) {
    return root.resolve(table.name()) + "/";
  }

  @Nullable
  String location(TableIdentifier table) {
    Entry entry = entries.get(table);
    return entry == null ? null : entry.location();
  }

  long grewAtMillis(TableIdentifier table) {
    return Objects.requireNonNull(entries.get(table)).grewAtMillis();
  }

  synchronized void swap(
      TableIdentifier table, @Nullable String expected, String location, TableMetadata metadata) {
    if (!Objects.equals(expected, location(table))) {
      throw new CommitFailedException("Cannot commit to %s: it has changed", table);
    }
    Entry old = entries.getOrDefault(table, new Entry(location, 0, 0));
    long tableRows = rowsOf(metadata.currentSnapshot());
    long grewAt = tableRows > old.rows() ? System.currentTimeMillis() : old.grewAtMillis();
    entries.put(table, new Entry(location, tableRows, grewAt));
    rows += tableRows - old.rows();
    for (long count : List.copyOf(watched.keySet())) {
      if (rows >= count) {
        Objects.requireNonNull(watched.remove(count)).complete(grewAt);
      }
    }
    notifyAll();
  }

  /**
   * {@return the wall-clock time at which the tables, which hold fewer now, reach this many rows}
   */
  synchronized CompletableFuture<Long> reaches(long count) {
    return watched.computeIfAbsent(count, unused -> new CompletableFuture<>());
  }

  long rows(TableIdentifier table) {
    return Objects.requireNonNull(entries.get(table)).rows();
  }

  /** Waits up to {@code millis} for the tables to hold this many rows, and says if they do. */
  synchronized boolean awaitRows(long expected, long millis) throws InterruptedException {
    long deadline = System.currentTimeMillis() + millis;
    for (long left = millis; rows < expected && left > 0; ) {
      wait(left);
      left = deadline - System.currentTimeMillis();
    }
    return rows >= expected;
  }

  private static long rowsOf(@Nullable Snapshot snapshot) {
    return snapshot == null
        ? 0
        : Long.parseLong(snapshot.summary().getOrDefault(SnapshotSummary.TOTAL_RECORDS_PROP, "0"));
  }
}
