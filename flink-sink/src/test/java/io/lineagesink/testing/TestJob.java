package io.lineagesink.testing;

import io.lineagesink.DynamicLineageSink;
import io.lineagesink.LineageSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.types.Types;

/** A job that is built but never run, on a table in a Hadoop catalog. */
public final class TestJob {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  private static final TableIdentifier TABLE = TableIdentifier.of("db", "orders");

  public final StreamExecutionEnvironment env;
  private final CatalogLoader catalog;
  private final DataStream<RowData> rows;

  public TestJob(Path warehouse, Map<String, String> configuration) throws IOException {
    env = new StreamExecutionEnvironment(Configuration.fromMap(configuration));
    catalog =
        CatalogLoader.hadoop(
            "lake",
            new org.apache.hadoop.conf.Configuration(),
            Map.of("warehouse", warehouse.toString()));
    try (HadoopCatalog open = (HadoopCatalog) catalog.loadCatalog()) {
      if (!open.tableExists(TABLE)) {
        open.createTable(TABLE, SCHEMA);
      }
    }
    rows =
        env.fromSource(new Endless(), WatermarkStrategy.noWatermarks(), "ids")
            .uid("ids")
            .map(GenericRowData::of, InternalTypeInfo.of(FlinkSchemaUtil.convert(SCHEMA)))
            .uid("rows");
  }

  public LineageSink.Builder single() {
    return LineageSink.forRowData(rows).tableLoader(TableLoader.fromCatalog(catalog, TABLE));
  }

  public DynamicLineageSink.Builder<RowData> dynamic() {
    return DynamicLineageSink.forInput(rows).generator((row, out) -> {}).catalogLoader(catalog);
  }

  private static final class Endless extends NumberSequenceSource {
    private static final long serialVersionUID = 1L;

    Endless() {
      super(0, Long.MAX_VALUE - 1);
    }

    @Override
    public Boundedness getBoundedness() {
      return Boundedness.CONTINUOUS_UNBOUNDED;
    }
  }
}
