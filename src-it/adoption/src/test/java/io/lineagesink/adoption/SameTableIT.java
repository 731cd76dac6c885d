package io.lineagesink.adoption;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.shuffle.StatisticsType;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code LineageSink} makes the table that {@code IcebergSink} makes. */
class SameTableIT extends Comparison {
  private static final Schema ALL_TYPES =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "bool", Types.BooleanType.get()),
          optional(3, "i", Types.IntegerType.get()),
          optional(4, "l", Types.LongType.get()),
          optional(5, "f", Types.FloatType.get()),
          optional(6, "d", Types.DoubleType.get()),
          optional(7, "date", Types.DateType.get()),
          optional(8, "time", Types.TimeType.get()),
          optional(9, "ts", Types.TimestampType.withoutZone()),
          optional(10, "tz", Types.TimestampType.withZone()),
          optional(11, "s", Types.StringType.get()),
          optional(12, "uuid", Types.UUIDType.get()),
          optional(13, "fixed", Types.FixedType.ofLength(3)),
          optional(14, "bin", Types.BinaryType.get()),
          optional(15, "dec", Types.DecimalType.of(9, 2)),
          optional(16, "big", Types.DecimalType.of(38, 10)),
          optional(17, "list", Types.ListType.ofOptional(20, Types.StringType.get())),
          optional(
              18,
              "map",
              Types.MapType.ofOptional(21, 22, Types.StringType.get(), Types.IntegerType.get())),
          optional(19, "nested", Types.StructType.of(optional(23, "n", Types.DoubleType.get()))));
  private static final Schema NANOS =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "ts", Types.TimestampNanoType.withoutZone()),
          optional(3, "tz", Types.TimestampNanoType.withZone()));
  private static final Schema NARROW = ALL_TYPES.select("id", "i", "s");

  private static final PartitionSpec NONE = PartitionSpec.unpartitioned();
  private static final PartitionSpec BY_KEY =
      PartitionSpec.builderFor(NARROW).bucket("id", 3).build();
  private static final PartitionSpec BY_VALUE =
      PartitionSpec.builderFor(NARROW).identity("i").build();
  private static final PartitionSpec TRANSFORMS =
      PartitionSpec.builderFor(ALL_TYPES)
          .year("date")
          .month("tz")
          .hour("ts")
          .bucket("uuid", 4)
          .bucket("fixed", 4)
          .truncate("s", 2)
          .truncate("bin", 2)
          .truncate("dec", 10)
          .truncate("l", 7)
          .alwaysNull("d")
          .build();
  private static final PartitionSpec IDENTITIES =
      identities(
          ALL_TYPES,
          "bool",
          "i",
          "l",
          "f",
          "d",
          "date",
          "time",
          "ts",
          "tz",
          "s",
          "uuid",
          "fixed",
          "bin",
          "dec",
          "big",
          "nested.n");

  /**
   * One row of the table of combinations.
   *
   * @param effect a pattern that the table's description shows only if the settings took effect
   */
  record Case(
      String name,
      int formatVersion,
      Schema schema,
      PartitionSpec spec,
      UnaryOperator<Calls> settings,
      String effect) {
    @Override
    public String toString() {
      return name + ", v" + formatVersion;
    }
  }

  static Stream<Case> cases() {
    // Several writers only where a key spreads the rows: a round robin starts at a random one.
    UnaryOperator<Calls> hash =
        sink -> sink.call("distributionMode", DistributionMode.HASH).call("writeParallelism", 2);
    UnaryOperator<Calls> keyed =
        sink -> sink.call("equalityFieldColumns", List.of("id")).call("writeParallelism", 2);
    UnaryOperator<Calls> upsert = sink -> keyed.apply(sink).call("upsert", true);
    UnaryOperator<Calls> overwrite = sink -> sink.call("overwrite", true);
    return Stream.of(
        new Case("every type", 1, ALL_TYPES, NONE, format("parquet"), "DATA, PARQUET"),
        new Case("every type in ORC", 2, ALL_TYPES, NONE, format("orc"), "DATA, ORC"),
        new Case("every type in Avro", 3, ALL_TYPES, NONE, format("avro"), "DATA, AVRO"),
        new Case("every partition type", 2, ALL_TYPES, IDENTITIES, hash, "partition-count=5"),
        new Case("every transform", 1, ALL_TYPES, TRANSFORMS, hash, "partition-count=5"),
        new Case("nanoseconds", 3, NANOS, identities(NANOS, "ts", "tz"), hash, "456789"),
        new Case("upsert", 2, NARROW, NONE, upsert, "EQUALITY_DELETES, PARQUET"),
        new Case("upsert by hash", 3, NARROW, BY_KEY, both(upsert, hash), "EQUALITY_DELETES"),
        new Case("upsert in ORC", 2, NARROW, BY_KEY, both(upsert, format("orc")), "DELETES, ORC"),
        new Case("upsert in Avro", 2, NARROW, NONE, both(upsert, format("avro")), "DELETES, AVRO"),
        new Case("overwrite all", 1, NARROW, NONE, overwrite, "deleted-records=20"),
        new Case("overwrite partitions", 3, NARROW, BY_VALUE, overwrite, "removed \\[DATA"),
        new Case(
            "branch and snapshot properties",
            2,
            NARROW,
            NONE,
            sink ->
                sink.call("toBranch", "audit")
                    .call("snapshotProperties", Map.of("one", "1"))
                    .call("setSnapshotProperty", "two", "2"),
            "(?s)audit: append.*one=1.*two=2"),
        new Case(
            "options from a Flink configuration",
            2,
            NARROW,
            BY_VALUE,
            sink ->
                sink.call("flinkConf", Configuration.fromMap(Map.of("write-format", "avro")))
                    .call(
                        "setAll",
                        Map.of("compression-codec", "zstd", "table-refresh-interval", "1 ms"))
                    .call("distributionMode", DistributionMode.NONE),
            "DATA, AVRO"));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void tablesAreEqual(Case test) throws IOException {
    Schema schema = test.schema();
    String table =
        compare(
            create(schema, test.spec(), test.formatVersion()),
            (maker, events, into) -> {
              DataStream<RowData> rows =
                  events
                      .map(event -> Samples.row(schema, event), rowType(schema))
                      .setParallelism(1);
              return test.settings()
                  .apply(finish(maker.single().call("forRowData", rows), maker, into));
            },
            test.name().startsWith("upsert") ? Depth.STATISTICS : Depth.FILES);

    assertThat(table).containsPattern(test.effect());
  }

  @Test
  void changelogFromAMapper() throws IOException {
    MapFunction<Event, RowData> mapper =
        event -> {
          RowData row = Samples.row(NARROW, event);
          row.setRowKind(Samples.sequence(event) / 5 == 4 ? RowKind.DELETE : RowKind.INSERT);
          return row;
        };
    String table =
        compare(
            create(NARROW, BY_KEY, 2),
            (maker, events, into) ->
                finish(
                        maker.single().call("builderFor", events, mapper, rowType(NARROW)),
                        maker,
                        into)
                    .call("equalityFieldColumns", List.of("id")),
            Depth.STATISTICS);

    assertThat(table).contains("EQUALITY_DELETES", "row [9,").doesNotContain("row [10,");
  }

  @Test
  void rowsOfNarrowerTypesIntoALoadedSortedTable() throws IOException {
    ResolvedSchema schema =
        ResolvedSchema.of(
            Column.physical("id", DataTypes.BIGINT().notNull()),
            Column.physical("i", DataTypes.TINYINT()),
            Column.physical("s", DataTypes.STRING()));
    TypeInformation<Row> type = ExternalTypeInfo.of(schema.toSinkRowDataType());
    String table =
        compare(
            create(NARROW, BY_VALUE, 2)
                .andThen(into -> into.table(TABLE).replaceSortOrder().asc("s").commit()),
            (maker, events, into) -> {
              DataStream<Row> rows =
                  events
                      .map(
                          event -> Row.of(event.id(), (byte) -(event.id() % 3), event.data()), type)
                      .setParallelism(1);
              return finish(maker.single().call("forRow", rows, schema), maker, into)
                  .call("table", into.table(TABLE))
                  .call("distributionMode", DistributionMode.HASH);
            },
            Depth.FILES);

    assertThat(table).contains("row [2, -2, e2]");
  }

  @ParameterizedTest
  @EnumSource(names = {"Map", "Sketch"})
  void rangeDistribution(StatisticsType statistics) throws IOException {
    reuseObjects = true;
    String table =
        compare(
            create(Event.SCHEMA, Event.BUCKETS, 2),
            (maker, events, into) ->
                finish(maker.single().call("forRowData", rows(events)), maker, into)
                    .call("writeParallelism", 2)
                    .call("distributionMode", DistributionMode.RANGE)
                    .call("rangeDistributionStatisticsType", statistics)
                    .call("rangeDistributionSortKeyBaseWeight", 0.1),
            Depth.OUTLINE);

    assertThat(table).contains("append of 20", "append of 13");
  }

  @Test
  void theSchemaEvolvesUnderTheJob() throws IOException {
    String table =
        compare(
            create(Event.SCHEMA, Event.BUCKETS, 2),
            (maker, events, into) ->
                finish(maker.single().call("forRowData", rows(events)), maker, into),
            Depth.FILES,
            into ->
                into.table(TABLE)
                    .updateSchema()
                    .addColumn("more", Types.IntegerType.get())
                    .commit());

    assertThat(table).contains("more: optional int", "row [0, e0, null]");
  }

  /**
   * The stock sink labels the files with the new spec, so that a new identity column reads null.
   */
  @ParameterizedTest
  @EnumSource
  void filesKeepTheSpecThatTheyWereWrittenWith(Maker maker) {
    Table table = warehouse.createTable(TABLE, Event.BUCKETS, Map.of());
    Table whenBuilt = SerializableTable.copyOf(table);
    table.updateSpec().addField("data").commit();

    try (Job job = job(maker, Kind.SINGLE, sink -> sink.call("table", whenBuilt)).start()) {
      feed.add(TABLE, 2);
      job.stopWithSavepoint();
    }

    assertThat(Tables.rows(table))
        .map(TableRow::data)
        .isEqualTo(maker == Maker.STOCK ? List.of("null", "null") : List.of("e0", "e1"));
  }

  @ParameterizedTest
  @EnumSource
  void anOverwriteNeverLeavesDeletesOut(Maker maker) {
    Table table = warehouse.createTable(TABLE);
    feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 0, 2);
    feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 0, 2);
    feed.end();
    JobSpec spec =
        job(
                maker,
                Kind.SINGLE,
                sink -> sink.call("overwrite", true).call("equalityFieldColumns", List.of("id")))
            .batch()
            .flink("restart-strategy.fixed-delay.attempts", "0");

    try (Job job = spec.start()) {
      assertThat(job.awaitFailure())
          .contains(
              maker == Maker.STOCK
                  ? "Cannot overwrite partitions with delete files"
                  : "an overwrite cannot hold deletes");
    }
    assertThat(Tables.snapshots(table)).isEmpty();
  }

  private static Calls finish(Calls builder, Maker maker, Warehouse into) {
    return builder.call("tableLoader", into.tableLoader(TABLE)).call("uidSuffix", maker.name());
  }

  private static Consumer<Warehouse> create(Schema schema, PartitionSpec spec, int formatVersion) {
    return into ->
        into.catalog()
            .createTable(
                TableIdentifier.parse(TABLE),
                schema,
                spec,
                Map.of(TableProperties.FORMAT_VERSION, Integer.toString(formatVersion)));
  }

  private static PartitionSpec identities(Schema schema, String... columns) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    Stream.of(columns).forEach(spec::identity);
    return spec.build();
  }

  private static UnaryOperator<Calls> format(String name) {
    return sink -> sink.set("write-format", name);
  }

  private static UnaryOperator<Calls> both(UnaryOperator<Calls> one, UnaryOperator<Calls> other) {
    return sink -> other.apply(one.apply(sink));
  }
}
