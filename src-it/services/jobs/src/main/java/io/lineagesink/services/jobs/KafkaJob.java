package io.lineagesink.services.jobs;

import io.lineagesink.DynamicLineageSink;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * Copies the topic {@code events} twice: to {@code db.events} with the single-table sink, and to
 * {@code db.even} and {@code db.odd} with the dynamic one. Arguments: LINEAGE or STOCK, the broker,
 * the catalog's URI, and the uids of the two sinks. With LINEAGE, it also writes {@link
 * LatestRows}.
 */
public final class KafkaJob {
  private KafkaJob() {}

  public static void main(String[] args) throws Exception {
    Sinks sinks = Sinks.valueOf(args[0]);
    KafkaSource<String> source =
        KafkaSource.<String>builder()
            .setBootstrapServers(args[1])
            .setTopics("events")
            .setProperty("enable.metrics.push", "false")
            .setProperty("register.consumer.metrics", "false")
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    DataStream<RowData> rows =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "events")
            .uid("source")
            .map(KafkaJob::parse)
            .uid("parse");
    RestLoader catalog = new RestLoader(args[2]);
    sinks.toTable(rows, catalog, "db.events", args[3]);
    sinks.toTables(rows, catalog, args[4], "db.even", "db.odd");
    if (sinks == Sinks.LINEAGE) {
      DynamicLineageSink.forInput(rows)
          .generator(new LatestRows())
          .catalogLoader(catalog)
          .uidPrefix("latest")
          .append();
    }
    env.execute("kafka to iceberg");
  }

  private static RowData parse(String line) {
    int comma = line.indexOf(',');
    return GenericRowData.of(
        Long.parseLong(line.substring(0, comma)), StringData.fromString(line.substring(comma + 1)));
  }
}
