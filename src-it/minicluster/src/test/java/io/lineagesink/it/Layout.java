package io.lineagesink.it;

import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Warehouse;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.params.provider.Arguments;

/** A table's format version and partitioning, and whether the job upserts. */
enum Layout {
  V1_APPEND_PARTITIONED(1, false, true),
  V2_APPEND(2, false, false),
  V2_UPSERT_PARTITIONED(2, true, true),
  V3_APPEND_PARTITIONED(3, false, true),
  V3_UPSERT(3, true, false);

  final boolean upsert;
  private final int format;
  private final boolean partitioned;

  Layout(int format, boolean upsert, boolean partitioned) {
    this.format = format;
    this.upsert = upsert;
    this.partitioned = partitioned;
  }

  void create(Warehouse warehouse, String table) {
    warehouse.createTable(
        table,
        partitioned ? Event.BUCKETS : PartitionSpec.unpartitioned(),
        Map.of(TableProperties.FORMAT_VERSION, Integer.toString(format)));
  }

  static Stream<Arguments> all() {
    return withBothSinks(layout -> true);
  }

  static Stream<Arguments> appends() {
    return withBothSinks(layout -> !layout.upsert);
  }

  static Stream<Arguments> upserts() {
    return withBothSinks(layout -> layout.upsert);
  }

  private static Stream<Arguments> withBothSinks(Predicate<Layout> filter) {
    return Stream.of(SinkKind.LINEAGE, SinkKind.LINEAGE_DYNAMIC)
        .flatMap(sink -> Stream.of(values()).filter(filter).map(it -> Arguments.of(sink, it)));
  }
}
