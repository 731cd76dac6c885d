package io.lineagesink.internal.stock;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.LineageSink;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.EqualityFieldKeySelector;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which key the job's graph gives the writers. */
class HashDistributionTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "n", Types.IntegerType.get()));

  private final StreamExecutionEnvironment env =
      new StreamExecutionEnvironment().enableCheckpointing(1000);
  private TableLoader table;

  @BeforeEach
  void createPartitionedTable(@TempDir Path directory) {
    Configuration hadoop = new Configuration(false);
    PartitionSpec spec = PartitionSpec.builderFor(SCHEMA).identity("n").build();
    new HadoopTables(hadoop).create(SCHEMA, spec, Map.of(), directory.toString());
    table = TableLoader.fromHadoopTable(directory.toString(), hadoop);
  }

  @Test
  void hashDistributionKeysOnTheCachedPath() throws Exception {
    LineageSink.forRowData(rows())
        .tableLoader(table)
        .distributionMode(DistributionMode.HASH)
        .append();

    assertThat(writerKey()).isInstanceOf(CachedPartitionPath.class);
    assertThat(writerKey().getKey(GenericRowData.of(7))).isEqualTo("n=7");
  }

  @Test
  void narrowerTypesAreReadAsTheRowsHaveThem() throws Exception {
    ResolvedSchema tiny = ResolvedSchema.of(Column.physical("n", DataTypes.TINYINT().notNull()));
    LineageSink.forRow(env.fromData(Row.of((byte) 1)), tiny)
        .tableLoader(table)
        .distributionMode(DistributionMode.HASH)
        .append();

    assertThat(writerKey().getKey(GenericRowData.of((byte) -7))).isEqualTo("n=-7");
  }

  @Test
  void theKeyOfEqualityFieldsStays() {
    LineageSink.forRowData(rows())
        .tableLoader(table)
        .distributionMode(DistributionMode.NONE)
        .equalityFieldColumns(List.of("n"))
        .append();

    assertThat(writerKey()).isInstanceOf(EqualityFieldKeySelector.class);
  }

  private DataStream<RowData> rows() {
    return env.fromData(RowData.class, GenericRowData.of(1));
  }

  @SuppressWarnings("unchecked")
  private KeySelector<RowData, Object> writerKey() {
    List<KeySelector<?, ?>> keys =
        env.getStreamGraph(false).getStreamNodes().stream()
            .<KeySelector<?, ?>>flatMap(node -> Arrays.stream(node.getStatePartitioners()))
            .toList();
    assertThat(keys).hasSize(1);
    return (KeySelector<RowData, Object>) keys.get(0);
  }
}
