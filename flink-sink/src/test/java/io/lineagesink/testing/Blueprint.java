package io.lineagesink.testing;

import io.lineagesink.DynamicLineageSink;
import io.lineagesink.LineageSink;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.maintenance.api.ExpireSnapshotsConfig;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.types.Types;

/** Builds the graphs of jobs that are never run, for a table {@code lake.db.t}. */
public final class Blueprint {
  public static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  public static final TableIdentifier TABLE = TableIdentifier.of("db", "t");

  /** The stock sink cannot expire snapshots without it. */
  public static final Map<String, String> RETAIN_TWO =
      Map.of(ExpireSnapshotsConfig.RETAIN_LAST, "2");

  private static final DynamicRecordGenerator<Long> GENERATOR = (id, out) -> {};

  private final StreamExecutionEnvironment env;
  private final CatalogLoader catalog;

  /** Takes the job's Flink configuration as keys and values in turn. */
  public Blueprint(CatalogLoader catalog, String... settings) {
    Configuration configuration = new Configuration();
    for (int i = 0; i < settings.length; i += 2) {
      configuration.setString(settings[i], settings[i + 1]);
    }
    this.catalog = catalog;
    this.env = new StreamExecutionEnvironment(configuration).enableCheckpointing(1000);
  }

  /** A catalog in the directory, with the table, partitioned by its one column. */
  public static CatalogLoader catalog(String name, Path directory) {
    CatalogLoader loader =
        CatalogLoader.hadoop(
            name,
            new org.apache.hadoop.conf.Configuration(false),
            Map.of(CatalogProperties.WAREHOUSE_LOCATION, directory.toString()));
    loader
        .loadCatalog()
        .createTable(TABLE, SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("id").build());
    return loader;
  }

  public StreamExecutionEnvironment env() {
    return env;
  }

  public DataStream<Long> ids() {
    return env.fromSequence(0, 1).uid("source " + env.getTransformations().size());
  }

  public IcebergSink.Builder stock() {
    return IcebergSink.forRowData(rows()).tableLoader(TableLoader.fromCatalog(catalog, TABLE));
  }

  public LineageSink.Builder ours() {
    return LineageSink.forRowData(rows()).tableLoader(TableLoader.fromCatalog(catalog, TABLE));
  }

  public DynamicIcebergSink.Builder<Long> stockDynamic() {
    return DynamicIcebergSink.forInput(ids()).generator(GENERATOR).catalogLoader(catalog);
  }

  public DynamicLineageSink.Builder<Long> oursDynamic() {
    return DynamicLineageSink.forInput(ids()).generator(GENERATOR).catalogLoader(catalog);
  }

  public StreamGraph graph() {
    return env.getStreamGraph(false);
  }

  /** The uids of the sinks' operators. */
  public List<String> uids() {
    return graph().getStreamNodes().stream()
        .map(StreamNode::getTransformationUID)
        .filter(uid -> uid != null && !uid.matches("(source|rows) \\d+"))
        .toList();
  }

  private DataStream<RowData> rows() {
    return ids()
        .<RowData>map(
            id -> GenericRowData.of(id), InternalTypeInfo.of(FlinkSchemaUtil.convert(SCHEMA)))
        .uid("rows " + env.getTransformations().size());
  }
}
