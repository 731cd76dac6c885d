package io.lineagesink.it.stored;

import io.lineagesink.DynamicLineageSink;
import io.lineagesink.LineageSink;
import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.FaultCatalog;
import io.lineagesink.testkit.Feed;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.Row;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;

/**
 * The jobs whose state is stored. Each stands for a user's program that stays as it is while the
 * sink's jar is replaced, so none may be edited. Add a shape instead.
 */
enum Shape {
  PLAIN(false, 2),
  HASH(false, 1),
  RANGE(false, 2),
  UPSERT_V2(true, 2),
  UPSERT_V3(true, 3),
  MAINTENANCE(false, 2),
  /** Each table gets forwarded records and shuffled ones. */
  DYNAMIC(false, 2, 3),
  DYNAMIC_UPSERT(true, 2, 3),
  /** Behind an operator that has state and no uid, so that its ID depends on the sink's graph. */
  SQL(false, 2);

  private static final int ROWS = 12;
  private static final List<String> NAMES = List.of("db.t", "db.u");

  private final boolean upsert;

  @SuppressWarnings("ImmutableEnumChecker") // Never written to.
  private final int[] formatVersions;

  Shape(boolean upsert, int... formatVersions) {
    this.upsert = upsert;
    this.formatVersions = formatVersions;
  }

  List<String> tables() {
    return NAMES.subList(0, formatVersions.length);
  }

  void createTables(Warehouse warehouse) {
    for (int i = 0; i < formatVersions.length; i++) {
      Map<String, String> format =
          Map.of(TableProperties.FORMAT_VERSION, Integer.toString(formatVersions[i]));
      // With its main branch, which the operators of Iceberg's dynamic sink would race to make.
      warehouse.createTable(NAMES.get(i), Event.BUCKETS, format).newAppend().commit();
    }
  }

  /** Feeds each table one batch. An upsert's has each key twice, and half of them are known. */
  void feed(Feed feed) {
    for (String table : tables()) {
      if (upsert) {
        long firstId = feed.appended(table).size() / 4;
        feed.addKeys(table, SnapshotRef.MAIN_BRANCH, firstId, ROWS / 2);
        feed.addKeys(table, SnapshotRef.MAIN_BRANCH, firstId, ROWS / 2);
      } else {
        feed.add(table, ROWS);
      }
    }
  }

  List<TableRow> expected(Feed feed, String table) {
    return upsert ? feed.upserted(table, SnapshotRef.MAIN_BRANCH) : feed.appended(table);
  }

  void attach(DataStream<Event> events, Warehouse warehouse) {
    switch (this) {
      case PLAIN -> single(events, warehouse).append();
      case HASH ->
          single(events, warehouse).distributionMode(DistributionMode.HASH).uidSuffix("t").append();
      case RANGE -> single(events, warehouse).distributionMode(DistributionMode.RANGE).append();
      case UPSERT_V2, UPSERT_V3 ->
          single(events, warehouse).upsert(true).equalityFieldColumns(List.of("id")).append();
      case MAINTENANCE ->
          single(events, warehouse)
              .rewriteDataFiles()
              .expireSnapshots()
              .deleteOrphanFiles()
              .append();
      case DYNAMIC -> dynamic(events, warehouse).append();
      case DYNAMIC_UPSERT -> dynamic(events, warehouse).uidPrefix("changes").append();
      case SQL -> insert(events, warehouse);
    }
  }

  /** The same job before it was switched from Iceberg's sink. */
  void attachIcebergs(DataStream<Event> events, Warehouse warehouse) {
    switch (this) {
      case PLAIN ->
          IcebergSink.forRowData(rows(events))
              .tableLoader(warehouse.tableLoader("db.t"))
              .writeParallelism(2)
              .append();
      case DYNAMIC ->
          DynamicIcebergSink.forInput(events)
              .generator(router(upsert))
              .catalogLoader(warehouse.catalogLoader())
              .writeParallelism(2)
              .append();
      default -> throw new UnsupportedOperationException(this + " has no such job");
    }
  }

  private static LineageSink.Builder single(DataStream<Event> events, Warehouse warehouse) {
    return LineageSink.forRowData(rows(events))
        .tableLoader(warehouse.tableLoader("db.t"))
        .writeParallelism(2);
  }

  private DynamicLineageSink.Builder<Event> dynamic(DataStream<Event> events, Warehouse warehouse) {
    return DynamicLineageSink.forInput(events)
        .generator(router(upsert))
        .catalogLoader(warehouse.catalogLoader())
        .writeParallelism(2);
  }

  private static DataStream<RowData> rows(DataStream<Event> events) {
    return events
        .map(Event::rowData, InternalTypeInfo.of(FlinkSchemaUtil.convert(Event.SCHEMA)))
        .uid("rows")
        .setParallelism(1);
  }

  private static DynamicRecordGenerator<Event> router(boolean upsert) {
    return (event, out) -> {
      boolean forwarded = !upsert && event.id() % 3 == 0;
      DynamicRecord record =
          new DynamicRecord(
              TableIdentifier.parse(event.table()),
              event.branch(),
              Event.SCHEMA,
              event.rowData(),
              Event.BUCKETS,
              forwarded ? null : DistributionMode.HASH,
              2);
      if (upsert) {
        record.setUpsertMode(true);
        record.setEqualityFields(Set.of("id"));
      }
      out.collect(record);
    };
  }

  private static void insert(DataStream<Event> events, Warehouse warehouse) {
    StreamTableEnvironment sql = StreamTableEnvironment.create(events.getExecutionEnvironment());
    sql.createTemporaryView(
        "feed",
        events
            .map(
                event -> Row.of(event.id(), event.data()),
                Types.ROW_NAMED(new String[] {"id", "data"}, Types.LONG, Types.STRING))
            .uid("rows")
            .setParallelism(1));
    sql.executeSql(
        "CREATE CATALOG lake WITH ('type'='iceberg-lineage', 'catalog-impl'='%s', %s)"
            .formatted(
                FaultCatalog.class.getName(),
                warehouse.properties().entrySet().stream()
                    .map(option -> "'%s'='%s'".formatted(option.getKey(), option.getValue()))
                    .collect(Collectors.joining(", "))));
    sql.createStatementSet()
        .addInsertSql(
            """
            INSERT INTO lake.db.t SELECT id, data FROM (
              SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME()) AS n FROM feed)
            WHERE n = 1
            """)
        .attachAsDataStream();
  }
}
