package io.lineagesink.examples;

import io.lineagesink.LineageSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.types.Types;

/** Appends 1,000 orders to one table: {@code examples/run.sh SingleTableJob DIRECTORY}. */
public final class SingleTableJob {
  private static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "customer", Types.StringType.get()));

  private SingleTableJob() {}

  public static void main(String[] args) throws Exception {
    CatalogLoader catalogLoader = Local.catalog(args);
    Catalog catalog = catalogLoader.loadCatalog();
    if (!catalog.tableExists(ORDERS)) {
      catalog.createTable(ORDERS, SCHEMA);
    }

    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(Local.flink());
    env.enableCheckpointing(10_000); // The sink commits when a checkpoint completes.

    DataStream<RowData> orders =
        env.fromSequence(1, 1_000)
            .uid("order-ids")
            .map(SingleTableJob::order, InternalTypeInfo.of(FlinkSchemaUtil.convert(SCHEMA)));

    LineageSink.forRowData(orders)
        .tableLoader(TableLoader.fromCatalog(catalogLoader, ORDERS))
        .uidSuffix("orders") // Keep it the same: a restore finds the sink's state by it.
        .writeParallelism(2)
        .append();

    env.execute("orders");
  }

  private static RowData order(long id) {
    return GenericRowData.of(id, StringData.fromString("customer-" + id % 10));
  }
}
