package io.lineagesink.internal.table;

import io.lineagesink.internal.protocol.Request;
import java.util.Optional;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Reads one table, and keeps the last version. */
final class TableReader {
  private final String name;
  private final Consumer<String> opened;
  @Nullable private TableSource source;
  @Nullable private TableView last;

  /** Assumed at first: if that is wrong, it costs one lost race. */
  private boolean quiet = true;

  /** The consumer hears the table's full name whenever it is loaded. */
  TableReader(String name, Consumer<String> opened) {
    this.name = name;
    this.opened = opened;
  }

  @Nullable
  TableView last() {
    return last;
  }

  /**
   * The last version that was read, if a commit may start from it. That takes a catalog that
   * compares the whole metadata: REST would accept a snapshot built on an outdated schema, and the
   * Hadoop catalog one on a version whose successor has been cleaned up.
   */
  Optional<TableView> cached(TableSource from) {
    return Optional.ofNullable(last)
        .filter(view -> from == source && quiet)
        .filter(view -> view.operations() instanceof BaseMetastoreTableOperations);
  }

  /** The table as it is now, or empty if the catalog has none. */
  Optional<TableView> read(TableSource from, Request.Freshness freshness) {
    boolean reuse =
        from == source
            && (freshness == Request.Freshness.CACHED || freshness == Request.Freshness.FRESH);
    TableView before = reuse ? last : null;
    source = from;
    last = null;
    try {
      last = refresh(before != null ? before.table() : load(from));
    } catch (RuntimeException e) {
      from.invalidate(name);
      if (before != null
          && (e instanceof NoSuchTableException || e instanceof IllegalStateException)) {
        // So a refresh fails on a table that was dropped or replaced. Only a load tells which.
        return read(from, Request.Freshness.RELOADED);
      } else if (e instanceof NoSuchTableException || e instanceof NoSuchNamespaceException) {
        return Optional.empty();
      }
      throw e;
    }
    if (before != null && freshness == Request.Freshness.CACHED) {
      quiet = last.metadata() == before.metadata();
    }
    return Optional.of(last);
  }

  /** Another writer got in first. Starting from the cache would keep wasting attempts. */
  void contended() {
    quiet = false;
  }

  /** A refresh would keep the old FileIO and its credentials. */
  void discard() {
    last = null;
  }

  private Table load(TableSource from) {
    Table table = from.load(name);
    opened.accept(table.name());
    return table;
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
}
