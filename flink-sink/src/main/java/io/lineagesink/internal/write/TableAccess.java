package io.lineagesink.internal.write;

import java.io.Closeable;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;

/** How a writer reads tables. No call hangs for ever, and no error shows a credential. */
public interface TableAccess extends Closeable {

  /** Reads the table anew, by the name that {@link TableNames} gives it. */
  Table load(String table);

  /** Like {@link #load}, for a read that can be done without: it gives up soon, with null. */
  @Nullable
  Table tryLoad(String table);

  @Override
  void close();
}
