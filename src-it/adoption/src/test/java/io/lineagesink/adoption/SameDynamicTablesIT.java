package io.lineagesink.adoption;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.flink.sink.dynamic.TableCreator;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code DynamicLineageSink} makes the tables that {@code DynamicIcebergSink} makes. */
class SameDynamicTablesIT extends Comparison {
  private static final Schema FIRST =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "n", Types.IntegerType.get()),
          optional(3, "old", Types.StringType.get()));

  /** One column widened, one gone, one new. */
  private static final Schema EVOLVED =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "n", Types.LongType.get()),
          optional(3, "added", Types.DateType.get()));

  private static final Schema UPPER_CASE =
      new Schema(
          required(1, "ID", Types.LongType.get()),
          optional(2, "N", Types.IntegerType.get()),
          optional(3, "OLD", Types.StringType.get()));

  private static final PartitionSpec NONE = PartitionSpec.unpartitioned();
  private static final PartitionSpec BY_KEY =
      PartitionSpec.builderFor(FIRST).bucket("id", 2).build();
  private static final PartitionSpec BY_VALUE =
      PartitionSpec.builderFor(FIRST).identity("n").build();

  /** Makes an event's record. */
  interface Router extends Serializable {
    DynamicRecord route(Event event);
  }

  /**
   * One row of the table of combinations.
   *
   * @param effect a pattern that the tables' description shows only if the settings took effect
   */
  record Case(
      String name, int formatVersion, Router router, UnaryOperator<Calls> settings, String effect) {
    @Override
    public String toString() {
      return name + ", v" + formatVersion;
    }
  }

  static Stream<Case> cases() {
    UnaryOperator<Calls> plain = UnaryOperator.identity();
    Router evolving = event -> record(event, late(event) ? EVOLVED : FIRST, NONE);
    return Stream.of(
        new Case(
            "several tables and branches",
            1,
            event -> {
              DynamicRecord record = record(event, FIRST, BY_VALUE);
              record.setTableIdentifier(TableIdentifier.of("db", "t" + event.id() % 2));
              record.setBranch(event.id() % 2 == 0 ? null : "own");
              return record;
            },
            sink -> sink.call("toBranch", "fallback").call("setSnapshotProperty", "one", "1"),
            "(?s)table db.t0.*fallback: append.*one=1.*table db.t1.*own: append"),
        new Case(
            "forward path alone",
            2,
            event -> forwarded(record(event, FIRST, BY_VALUE)),
            sink -> sink.set("write-format", "orc"),
            "(?s)append of 13.*append of 20.*DATA, ORC"),
        new Case(
            "forward and shuffle path together",
            3,
            event ->
                event.id() % 2 == 0
                    ? forwarded(record(event, FIRST, NONE))
                    : record(event, FIRST, NONE),
            sink -> sink.set("write-format", "avro"),
            "(?s)append of 13.*append of 20.*added-data-files=2"),
        new Case(
            "upsert", 2, event -> upsert(record(event, FIRST, BY_KEY)), plain, "EQUALITY_DELETES"),
        new Case(
            "upsert without a distribution",
            3,
            event -> upsert(forwarded(record(event, FIRST, NONE))),
            plain,
            "EQUALITY_DELETES"),
        new Case("schema evolution", 2, evolving, plain, "n: optional long, 4: added.*3: old"),
        new Case(
            "dropped columns and small caches",
            3,
            evolving,
            sink ->
                sink.call("dropUnusedColumns", true)
                    .call("cacheMaxSize", 1)
                    .call("cacheRefreshMs", 0L)
                    .call("inputSchemasPerTableCacheMaxSize", 1),
            "n: optional long, 4: added"),
        new Case(
            "names in another case",
            2,
            event -> record(event, late(event) ? UPPER_CASE : FIRST, NONE),
            sink -> sink.call("caseSensitive", false),
            "3: old: optional string>"),
        new Case(
            "spec evolution within a checkpoint",
            2,
            event -> record(event, FIRST, late(event) ? BY_VALUE : BY_KEY),
            plain,
            "(?s)PARQUET, 0,.*PARQUET, 1,"),
        new Case(
            "overwrite",
            2,
            event -> record(event, FIRST, BY_VALUE),
            sink -> sink.call("overwrite", true),
            "removed \\[DATA"));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void tablesAreEqual(Case test) throws IOException {
    String tables =
        compare(
            empty -> {},
            (maker, events, into) ->
                test.settings()
                    .apply(builder(maker, events, into, test.router(), test.formatVersion()))
                    .call("immediateTableUpdate", true),
            test.name().startsWith("upsert") ? Depth.STATISTICS : Depth.FILES);

    assertThat(tables).containsPattern(test.effect());
  }

  @Test
  void tablesAreEqualWithoutImmediateUpdates() throws IOException {
    String tables =
        compare(
            empty -> {},
            (maker, events, into) ->
                builder(
                    maker,
                    events,
                    into,
                    event -> record(event, Samples.sequence(event) < 20 ? FIRST : EVOLVED, NONE),
                    2),
            Depth.OUTLINE);

    assertThat(tables).contains("added: optional date", "append of 20", "append of 13");
  }

  private static Calls builder(
      Maker maker, DataStream<Event> events, Warehouse into, Router router, int formatVersion) {
    DynamicRecordGenerator<Event> generator = (event, out) -> out.collect(router.route(event));
    TableCreator creator =
        (catalog, id, schema, spec) ->
            catalog.createTable(
                id, schema, spec, Map.of(TableProperties.FORMAT_VERSION, "" + formatVersion));
    return maker
        .dynamic(events)
        .call("generator", generator)
        .call("tableCreator", creator)
        .call("catalogLoader", into.catalogLoader())
        .call("uidPrefix", maker.name())
        .call("writeParallelism", 2);
  }

  /** From the middle of the first checkpoint on. */
  private static boolean late(Event event) {
    return Samples.sequence(event) >= 10;
  }

  private static DynamicRecord record(Event event, Schema schema, PartitionSpec spec) {
    return new DynamicRecord(
        TableIdentifier.parse(event.table()),
        event.branch(),
        schema,
        Samples.row(schema, event),
        spec,
        DistributionMode.HASH,
        spec.isPartitioned() ? 2 : 1);
  }

  private static DynamicRecord forwarded(DynamicRecord record) {
    record.setDistributionMode(null);
    return record;
  }

  private static DynamicRecord upsert(DynamicRecord record) {
    record.setUpsertMode(true);
    record.setEqualityFields(Set.of("id"));
    return record;
  }
}
