package io.lineagesink.testkit;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** A row, and where it is to go. Upserts are by {@code id}. */
public record Event(String table, String branch, long id, String data) {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "data", Types.StringType.get()));

  /** Two partitions, derived from the key so that upserts may use them. */
  public static final PartitionSpec BUCKETS =
      PartitionSpec.builderFor(SCHEMA).bucket("id", 2).build();

  public TableRow row() {
    return new TableRow(id, data);
  }

  public RowData rowData() {
    return GenericRowData.of(id, StringData.fromString(data));
  }
}
