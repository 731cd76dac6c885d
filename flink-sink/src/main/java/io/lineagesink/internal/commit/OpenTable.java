package io.lineagesink.internal.commit;

import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Reads one table. One thread at a time uses it. */
final class OpenTable {
  private final String name;
  private final TableSource source;
  private final CommitEvents events;
  private final WrittenFiles written = new WrittenFiles(WrittenFiles.DEFAULT_MAX_BYTES);
  @Nullable private TableView last;

  /** Assumed at first: if that is wrong, it costs one lost race. */
  private boolean quiet = true;

  OpenTable(String name, TableSource source, CommitEvents events) {
    this.name = name;
    this.source = source;
    this.events = events;
  }

  /** The table as it is now, or empty if it does not exist. */
  Optional<TableView> read() {
    TableView known = last;
    last = null;
    try {
      Optional<Table> table = known != null ? Optional.of(known.table()) : load();
      last = table.map(OpenTable::refresh).orElse(null);
      return Optional.ofNullable(last);
    } catch (RuntimeException e) {
      source.invalidate(name);
      throw e;
    }
  }

  private Optional<Table> load() {
    try {
      Table table = source.load(name);
      events.opened(name, table.name());
      return Optional.of(table);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /** A table that was just loaded is refreshed too, because catalogs cache. */
  private static TableView refresh(Table table) {
    if (!(table instanceof HasTableOperations withOperations)) {
      throw new IllegalStateException(
          "The catalog's tables do not expose their TableOperations: "
              + table.getClass().getName());
    }
    TableOperations operations = withOperations.operations();
    TableMetadata metadata = operations.refresh();
    if (metadata == null) {
      throw new NoSuchTableException("Table does not exist: %s", table.name());
    }
    return new TableView(table, operations, metadata);
  }

  /**
   * The last version that was read, if a commit may start from it. That takes a catalog that
   * compares the whole metadata: REST would accept a snapshot built on an outdated schema, and the
   * Hadoop catalog one on a version whose successor has been cleaned up.
   */
  Optional<TableView> cached() {
    return Optional.ofNullable(last)
        .filter(view -> quiet && view.operations() instanceof BaseMetastoreTableOperations);
  }

  /** Reads before a commit, and notes whether anyone else has written since the last read. */
  Optional<TableView> readBeforeCommit() {
    TableView before = last;
    Optional<TableView> now = read();
    quiet = before != null && now.filter(view -> view.metadata() == before.metadata()).isPresent();
    return now;
  }

  WrittenFiles written() {
    return written;
  }

  /** Another writer got in first. Starting from the cache would keep wasting attempts. */
  void contended() {
    quiet = false;
  }

  /** Makes the next read load the table anew: a refresh keeps the old FileIO and credentials. */
  void discard() {
    last = null;
    quiet = false;
  }
}
