package io.lineagesink.examples.demo;

import io.lineagesink.examples.demo.input.Router;
import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.types.Types;

/** Turns a line into a record for its table. */
record RowGenerator(Router router) implements DynamicRecordGenerator<String> {
  int tableCount() {
    return router.routes().size();
  }

  @Override
  public void generate(String line, Collector<DynamicRecord> out) {
    Router.Row row = router.row(line);
    Schema schema = row.route().schema();
    GenericRowData data = new GenericRowData(row.values().size());
    for (int i = 0; i < data.getArity(); i++) {
      Object value = row.values().get(i);
      if (value instanceof String text) {
        value = StringData.fromString(text);
      } else if (value instanceof BigDecimal number) {
        Types.DecimalType type = (Types.DecimalType) schema.columns().get(i).type();
        value = DecimalData.fromBigDecimal(number, type.precision(), type.scale());
      }
      data.setField(i, value);
    }
    out.collect(
        new DynamicRecord(
            RunDirectory.identifier(row.route()),
            SnapshotRef.MAIN_BRANCH,
            schema,
            data,
            PartitionSpec.unpartitioned(),
            DistributionMode.NONE,
            /* writeParallelism= */ 1));
  }
}
