package io.lineagesink.it.sql;

import io.lineagesink.testkit.Event;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicTableRecordGenerator;

/** Sends a row whose data is "new" to {@code db.created}, and any other to {@code db.t}. */
public final class RouteByData extends DynamicTableRecordGenerator {
  private static final long serialVersionUID = 1L;

  public RouteByData(RowType rowType) {
    super(rowType);
  }

  @Override
  public void generate(RowData row, Collector<DynamicRecord> out) {
    String table = row.getString(1).toString().equals("new") ? "created" : "t";
    out.collect(
        new DynamicRecord(
            TableIdentifier.of("db", table),
            "main",
            Event.SCHEMA,
            row,
            PartitionSpec.unpartitioned(),
            DistributionMode.NONE,
            1));
  }
}
