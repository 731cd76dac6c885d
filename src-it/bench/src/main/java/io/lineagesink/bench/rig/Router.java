package io.lineagesink.bench.rig;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;

/** Sends each row to its table. It reuses one schema, as the dynamic sink's caches need. */
final class Router implements DynamicRecordGenerator<RowData> {
  private static final long serialVersionUID = 1L;

  private final Workload workload;
  private final Schema schema;
  private transient List<TableIdentifier> names = List.of();

  Router(Workload workload) {
    this.workload = workload;
    this.schema = workload.shape().schema();
  }

  @Override
  public void open(OpenContext context) {
    names = IntStream.range(0, workload.tables()).mapToObj(Workload::name).toList();
  }

  @Override
  public void generate(RowData row, Collector<DynamicRecord> out) {
    TableIdentifier table = names.get(workload.tableOf(row.getLong(0)));
    boolean hashed = workload.spec().isPartitioned();
    out.collect(
        new DynamicRecord(
            table,
            SnapshotRef.MAIN_BRANCH,
            schema,
            row,
            workload.spec(),
            hashed ? DistributionMode.HASH : DistributionMode.NONE,
            hashed ? workload.parallelism() : 1));
  }
}
