package io.lineagesink.bench.rig;

import io.lineagesink.DynamicLineageSink;
import io.lineagesink.LineageSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;

/** The sinks that are compared, with their default options unless a workload has others. */
public enum Contender {
  STOCK,
  LINEAGE;

  void attach(DataStream<RowData> rows, Workload workload, CatalogLoader catalog) {
    if (workload.api() == Workload.Api.SINGLE) {
      TableLoader table = TableLoader.fromCatalog(catalog, Workload.name(0));
      if (this == STOCK) {
        IcebergSink.forRowData(rows).tableLoader(table).uidSuffix("bench").append();
      } else {
        LineageSink.forRowData(rows)
            .setAll(workload.lineageOptions())
            .tableLoader(table)
            .uidSuffix("bench")
            .append();
      }
    } else {
      Router router = new Router(workload);
      if (this == STOCK) {
        DynamicIcebergSink.forInput(rows).generator(router).catalogLoader(catalog).append();
      } else {
        DynamicLineageSink.forInput(rows)
            .setAll(workload.lineageOptions())
            .generator(router)
            .catalogLoader(catalog)
            .append();
      }
    }
  }
}
