package io.lineagesink.services.jobs;

import io.lineagesink.DynamicLineageSink;
import io.lineagesink.LineageSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.types.Types;

/** Writes rows of (id, data) with this project's sinks or with the stock ones. */
enum Sinks {
  LINEAGE,
  STOCK;

  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "data", Types.StringType.get()));

  void toTable(DataStream<RowData> rows, CatalogLoader catalog, String table, String uid) {
    TableLoader loader = TableLoader.fromCatalog(catalog, TableIdentifier.parse(table));
    if (this == LINEAGE) {
      LineageSink.forRowData(rows).tableLoader(loader).uidSuffix(uid).append();
    } else {
      IcebergSink.forRowData(rows).tableLoader(loader).uidSuffix(uid).append();
    }
  }

  /** Sends each row to the table at its ID modulo the number of tables. */
  void toTables(DataStream<RowData> rows, CatalogLoader catalog, String uid, String... tables) {
    Router router = new Router(tables);
    if (this == LINEAGE) {
      DynamicLineageSink.forInput(rows)
          .generator(router)
          .catalogLoader(catalog)
          .uidPrefix(uid)
          .append();
    } else {
      DynamicIcebergSink.forInput(rows)
          .generator(router)
          .catalogLoader(catalog)
          .uidPrefix(uid)
          .append();
    }
  }

  private static final class Router implements DynamicRecordGenerator<RowData> {
    private static final long serialVersionUID = 1L;

    private final String[] tables;

    Router(String[] tables) {
      this.tables = tables;
    }

    @Override
    public void generate(RowData row, Collector<DynamicRecord> out) {
      TableIdentifier table = TableIdentifier.parse(tables[(int) (row.getLong(0) % tables.length)]);
      out.collect(
          new DynamicRecord(
              table, "main", SCHEMA, row, PartitionSpec.unpartitioned(), DistributionMode.NONE, 2));
    }
  }
}
