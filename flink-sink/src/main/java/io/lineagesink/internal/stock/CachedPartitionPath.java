package io.lineagesink.internal.stock;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.util.ByteBuffers;

/**
 * The stock sink's key for hash distribution, the partition's path, made once per partition instead
 * of twice per row.
 *
 * <p>A key of our own would lose rows: when a job rescales from the stock sink's unaligned
 * checkpoint, each writer keeps only those rows in flight whose key group it now owns.
 */
final class CachedPartitionPath implements KeySelector<RowData, String> {
  static final int MAX_PATHS = 4096;
  static final int MAX_PATH_LENGTH = 512;
  private static final long serialVersionUID = 1L;

  private final KeySelector<RowData, String> stock;
  private final PartitionKey partition;
  private final Schema schema;
  private final RowType rowType;
  private final Map<PartitionKey, String> paths = new HashMap<>();
  @Nullable private transient RowDataWrapper wrapper;

  /** The spec, schema and row type must be those that {@code stock} was built from. */
  CachedPartitionPath(
      KeySelector<RowData, String> stock, PartitionSpec spec, Schema schema, RowType rowType) {
    this.stock = stock;
    this.partition = new PartitionKey(spec, schema);
    this.schema = schema;
    this.rowType = rowType;
  }

  @Override
  public String getKey(RowData row) throws Exception {
    if (wrapper == null) {
      wrapper = new RowDataWrapper(rowType, schema.asStruct());
    }
    partition.partition(wrapper.wrap(row));
    String path = paths.get(partition);
    if (path == null) {
      path = stock.getKey(row);
      remember(path);
    }
    return path;
  }

  private void remember(String path) {
    if (path.length() > MAX_PATH_LENGTH) {
      return;
    }
    if (paths.size() == MAX_PATHS) {
      paths.clear();
    }
    PartitionKey copy = partition.copy();
    for (int i = 0; i < copy.size(); i++) {
      // A binary value points into the row, whose bytes the source may reuse.
      if (copy.get(i, Object.class) instanceof ByteBuffer bytes) {
        copy.set(i, ByteBuffers.copy(bytes));
      }
    }
    paths.put(copy, path);
  }
}
