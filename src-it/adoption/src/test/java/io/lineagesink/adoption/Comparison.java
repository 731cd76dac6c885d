package io.lineagesink.adoption;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Writes one input through a stock sink and through ours, each into a warehouse of its own. */
abstract class Comparison extends SideBySide {
  /** Whether the stock sink under test needs {@link #NO_KRYO_COPIES}. */
  boolean reuseObjects;

  /** Builder code that works with either maker. */
  interface Sink {
    Calls build(Maker maker, DataStream<Event> events, Warehouse into);
  }

  /** How much of the tables must be equal. */
  enum Depth {
    FILES,
    /** For a key: Iceberg's sinks also write the rows that a checkpoint replaces, and hide them. */
    STATISTICS,
    /** For settings under which two runs of the same sink spread the rows differently. */
    OUTLINE
  }

  /**
   * Writes two checkpoints, in which keys repeat, and compares every table.
   *
   * @return our tables' description, to check that the settings had an effect
   */
  String compare(Consumer<Warehouse> prepare, Sink sink, Depth depth) throws IOException {
    return compare(prepare, sink, depth, unchanged -> {});
  }

  /** Also changes both warehouses while the job runs, before its first checkpoint. */
  String compare(Consumer<Warehouse> prepare, Sink sink, Depth depth, Consumer<Warehouse> change)
      throws IOException {
    try (Warehouse stock = warehouse("b")) {
      prepare.accept(stock);
      prepare.accept(warehouse);
      JobSpec both =
          job(events -> {
                sink.build(Maker.STOCK, events, stock).append();
                sink.build(Maker.LINEAGE, events, warehouse).append();
              })
              .flink(NO_KRYO_COPIES, Boolean.toString(reuseObjects))
              .flink("restart-strategy.fixed-delay.attempts", "0");
      feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 0, 16);
      feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 0, 4);
      try (Job job = both.start()) {
        change.accept(stock);
        change.accept(warehouse);
        job.checkpoint();
        // Iceberg does not retry a schema change that races with a commit.
        job.await("both sinks commit", () -> committed(stock) && committed(warehouse));
        feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 10, 13);
        job.stopWithSavepoint();
      }

      List<String> ours = describe(warehouse, depth);
      assertThat(ours).containsExactlyElementsOf(describe(stock, depth));
      for (TableIdentifier id : tables(warehouse)) {
        assertThat(ourSnapshots(id.toString())).isNotEmpty();
      }
      return String.join("\n", ours);
    }
  }

  private static boolean committed(Warehouse lake) {
    return tables(lake).stream()
        .allMatch(
            id ->
                Tables.snapshots(lake.catalog().loadTable(id)).stream()
                    .anyMatch(snapshot -> snapshot.summary().containsKey("flink.job-id")));
  }

  private static List<String> describe(Warehouse lake, Depth depth) {
    List<String> lines = new ArrayList<>();
    for (TableIdentifier id : tables(lake)) {
      Table table = lake.catalog().loadTable(id);
      lines.add("table " + id);
      lines.addAll(Description.outline(table));
      if (depth == Depth.STATISTICS) {
        lines.removeIf(line -> line.matches("main: \\w+ of \\d+"));
        lines.addAll(Description.statistics(table));
      }
      if (depth == Depth.FILES) {
        lines.addAll(Description.files(table));
      }
    }
    return lines;
  }

  private static List<TableIdentifier> tables(Warehouse lake) {
    return lake.catalog().listTables(Namespace.of("db")).stream()
        .sorted(Comparator.comparing(TableIdentifier::name))
        .toList();
  }
}
