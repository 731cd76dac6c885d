package io.lineagesink.internal.write;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsStorageCredentials;

/** A writer's latest view of a table, and with it of the credentials for the table's storage. */
final class LiveTable {
  private static final String EXPIRY = "token-expires-at";

  final String name;
  final String uuid;

  private final TableAccess access;
  private final Duration refreshInterval;
  private final LongSupplier clock;
  private volatile Table table;
  private volatile long readAt;
  private volatile long credentialsDueAt;

  LiveTable(
      String name,
      Table table,
      long loadedAtMillis,
      TableAccess access,
      Duration refreshInterval,
      LongSupplier clock) {
    this.name = name;
    this.uuid = table.uuid().toString();
    this.access = access;
    this.refreshInterval = refreshInterval;
    this.clock = clock;
    this.table = table;
    this.readAt = loadedAtMillis;
    this.credentialsDueAt = credentialsDueAt(table, loadedAtMillis);
  }

  Table table() {
    return table;
  }

  boolean old() {
    return clock.getAsLong() - readAt >= refreshInterval.toMillis();
  }

  /** The view, read again if it is old. For a checkpoint's first row, so that no barrier waits. */
  synchronized Table refreshed() {
    return old() ? renew(table) : current();
  }

  /** The view, read again if its credentials are about to expire. */
  synchronized Table current() {
    return clock.getAsLong() >= credentialsDueAt ? renew(table) : table;
  }

  /**
   * Reads the table again, unless another thread has since done so. The view stays if the catalog
   * does not answer, or the table is gone: it is for the committer to deal with that.
   */
  @SuppressWarnings("ReferenceEquality")
  synchronized Table renew(Table stale) {
    if (table == stale) {
      adopt(access.tryLoad(name));
    }
    return table;
  }

  /** Like {@link #renew}, but fails if the catalog does. */
  synchronized Table reload() {
    adopt(access.load(name));
    return table;
  }

  private void adopt(@Nullable Table fresh) {
    if (fresh != null && fresh.uuid().toString().equals(uuid)) {
      table = fresh;
    }
    readAt = clock.getAsLong();
    credentialsDueAt = credentialsDueAt(table, readAt);
  }

  /** Halfway to the expiry of vended credentials, if the catalog tells it. */
  private static long credentialsDueAt(Table of, long loadedAt) {
    long due = Long.MAX_VALUE;
    for (Map<String, String> properties : storageProperties(of.io())) {
      for (Map.Entry<String, String> property : properties.entrySet()) {
        if (property.getKey().contains(EXPIRY) && property.getValue().matches("\\d{1,18}")) {
          long left = Long.parseLong(property.getValue()) - loadedAt;
          due = left > 0 ? Math.min(due, loadedAt + left / 2) : due;
        }
      }
    }
    return due;
  }

  private static List<Map<String, String>> storageProperties(FileIO io) {
    List<Map<String, String>> all = new ArrayList<>();
    if (io instanceof SupportsStorageCredentials vended) {
      vended.credentials().forEach(credential -> all.add(credential.config()));
    }
    // Hadoop's properties are a copy of its whole configuration, and hold nothing vended.
    if (!(io instanceof org.apache.iceberg.hadoop.HadoopFileIO)) {
      try {
        all.add(Objects.requireNonNullElse(io.properties(), Map.of()));
      } catch (UnsupportedOperationException e) {
        return all;
      }
    }
    return all;
  }
}
