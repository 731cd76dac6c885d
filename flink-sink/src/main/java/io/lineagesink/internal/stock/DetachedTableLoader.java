package io.lineagesink.internal.stock;

import org.apache.iceberg.Table;
import org.apache.iceberg.flink.TableLoader;

/** The table loader that the stock single-table sink gets: its calls are {@link Detached}. */
record DetachedTableLoader(TableLoader real, Detached detached) implements TableLoader {
  @Override
  public void open() {
    detached.call(
        () -> {
          real.open();
          return real;
        });
  }

  @Override
  public boolean isOpen() {
    return real.isOpen();
  }

  @Override
  public Table loadTable() {
    return detached.table(detached.call(real::loadTable));
  }

  @Override
  public TableLoader clone() {
    return new DetachedTableLoader(real.clone(), detached);
  }

  @Override
  public void close() {
    detached.call(
        () -> {
          real.close();
          return real;
        });
  }
}
