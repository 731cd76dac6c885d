package io.lineagesink.services.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.testkit.Await;
import io.lineagesink.testkit.Feed;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobCase;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;

/** A job that writes db.t, and the packaged tool to look into what became of it. */
abstract class Incident extends JobCase {
  static final String TABLE = "db.t";
  static final int ROWS = 100;

  final Feed feed = new Feed();
  Table table;

  @BeforeEach
  void createTable() {
    table = warehouse.createTable(TABLE);
  }

  JobSpec spec(SinkKind sink) {
    return new JobSpec(sink, warehouse, feed, dir).table(TABLE);
  }

  /** Feeds new rows, and waits for their commit. A repair beside it may undo the table's growth. */
  void commit(Job job) {
    List<Long> before = commitsOfRows();
    feed.add(TABLE, ROWS);
    job.checkpoint();
    job.await("a commit", () -> !before.containsAll(commitsOfRows()));
  }

  private List<Long> commitsOfRows() {
    return Tables.snapshots(table).stream()
        .filter(snapshot -> snapshot.summary().containsKey(SnapshotSummary.ADDED_RECORDS_PROP))
        .map(Snapshot::snapshotId)
        .toList();
  }

  /** Runs a command on the table, asserts its exit status, and returns what it printed. */
  String tool(String command, int status) {
    List<String> args = new ArrayList<>();
    args.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    args.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-jar",
            Build.checkout().resolve("cli/target/lineage-cli.jar").toString()));
    args.addAll(List.of(command.split(" ")));
    args.addAll(List.of(TABLE, "--catalog", "type=jdbc", "--catalog", "name=" + Warehouse.NAME));
    for (String key : List.of("uri", "warehouse")) {
      args.addAll(List.of("--catalog", key + "=" + warehouse.properties().get(key)));
    }
    try {
      Path output = dir.resolve("output");
      Process process =
          new ProcessBuilder(args)
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        Await.result("the tool ends", process.onExit());
      } finally {
        process.destroyForcibly();
      }
      String printed = Files.readString(output);
      assertThat(process.exitValue()).as(printed).isEqualTo(status);
      return printed;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
