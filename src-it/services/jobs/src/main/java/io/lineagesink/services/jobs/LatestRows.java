package io.lineagesink.services.jobs;

import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.types.Types;

/**
 * Upserts each row into {@code db.latest}, by its ID modulo 9, which keeps a key within one of the
 * topic's three partitions. Every 30 IDs the records gain a column, and once the key is widened.
 */
final class LatestRows implements DynamicRecordGenerator<RowData> {
  private static final long serialVersionUID = 1L;

  @Override
  public void generate(RowData row, Collector<DynamicRecord> out) {
    long id = row.getLong(0);
    long generation = id / 30 % 40;
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "data" + generation, Types.StringType.get()),
            Types.NestedField.required(
                2, "key", generation < 2 ? Types.IntegerType.get() : Types.LongType.get()),
            Types.NestedField.required(3, "id", Types.LongType.get()));
    Object key = generation < 2 ? (Object) (int) (id % 9) : (Object) (id % 9);
    DynamicRecord record =
        new DynamicRecord(
            TableIdentifier.of("db", "latest"),
            "main",
            schema,
            GenericRowData.of(row.getString(1), key, id),
            PartitionSpec.unpartitioned(),
            DistributionMode.NONE,
            2);
    record.setUpsertMode(true);
    record.setEqualityFields(Set.of("key"));
    out.collect(record);
  }
}
