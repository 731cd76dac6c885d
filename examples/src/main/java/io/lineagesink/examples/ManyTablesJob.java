package io.lineagesink.examples;

import io.lineagesink.DynamicLineageSink;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.types.Types;

/**
 * Routes 900 events to one table per kind, which the sink creates: {@code examples/run.sh
 * ManyTablesJob DIRECTORY}.
 */
public final class ManyTablesJob {
  private static final List<String> KINDS = List.of("clicks", "searches", "views");
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "page", Types.StringType.get()));

  private ManyTablesJob() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(Local.flink());
    env.enableCheckpointing(10_000); // The sink commits when a checkpoint completes.

    DynamicLineageSink.forInput(env.fromSequence(1, 900).uid("event-ids"))
        .generator(ManyTablesJob::route)
        .catalogLoader(Local.catalog(args))
        .uidPrefix("events") // Keep it the same: a restore finds the sink's state by it.
        .writeParallelism(2)
        .append();

    env.execute("events");
  }

  /** Each record names its own table, branch, schema and partitioning. */
  private static void route(long id, Collector<DynamicRecord> out) {
    out.collect(
        new DynamicRecord(
            TableIdentifier.of("events", KINDS.get((int) (id % KINDS.size()))),
            SnapshotRef.MAIN_BRANCH,
            SCHEMA,
            GenericRowData.of(id, StringData.fromString("/page/" + id % 20)),
            PartitionSpec.unpartitioned(),
            DistributionMode.NONE,
            /* writeParallelism= */ 2));
  }
}
