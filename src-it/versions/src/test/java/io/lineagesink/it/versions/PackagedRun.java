package io.lineagesink.it.versions;

import io.lineagesink.LineageSink;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Feed;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;

/** The program that {@link PackagedJarIT} starts. It has no test library on its class path. */
final class PackagedRun {
  private PackagedRun() {}

  @SuppressWarnings("CatchAndPrintStackTrace")
  public static void main(String[] args) {
    int status = 1;
    try (Warehouse warehouse = Warehouse.sqlite(Path.of(args[0]))) {
      System.out.println("iceberg " + IcebergBuild.version());
      System.out.println(LineageSink.class.getProtectionDomain().getCodeSource().getLocation());
      for (SinkKind sink : new SinkKind[] {SinkKind.LINEAGE, SinkKind.LINEAGE_DYNAMIC}) {
        loseResponseAndRestore(sink, false, warehouse, Path.of(args[0]));
        loseResponseAndRestore(sink, true, warehouse, Path.of(args[0]));
      }
      status = 0;
    } catch (Throwable e) {
      e.printStackTrace();
    }
    // The MiniCluster's threads would keep the JVM alive.
    System.exit(status);
  }

  private static void loseResponseAndRestore(
      SinkKind sink, boolean upsert, Warehouse warehouse, Path dir) {
    String layout = upsert ? "V3_UPSERT" : "V2_APPEND";
    String name = "db." + sink + "_" + layout;
    Table table =
        warehouse.createTable(
            name, PartitionSpec.unpartitioned(), Map.of("format-version", upsert ? "3" : "2"));
    Feed feed = new Feed();
    JobSpec spec =
        new JobSpec(sink, warehouse, feed, dir)
            .table(name)
            .upsert(upsert)
            // A missing class must end the run, and not restart it for ever.
            .flink("restart-strategy.type", "none");

    Fault lost = warehouse.faults().inject(Fault.lostResponse().thenDown());
    String checkpoint;
    try (Job job = spec.start()) {
      write(feed, name, upsert);
      checkpoint = job.checkpoint();
      job.await("the response is lost", () -> lost.fired() > 0);
    }
    warehouse.faults().heal();
    try (Job job = spec.parallelism(3).restore(checkpoint)) {
      write(feed, name, upsert);
      job.stopWithSavepoint();
    }

    Tables.assertHolds(table, upsert ? feed.upserted(name, "main") : feed.appended(name));
    System.out.printf("%s %s rows=%d%n", sink, layout, Tables.rows(table).size());
  }

  /**
   * Upserts have each key twice, for position deletes; half of them known, for equality deletes.
   */
  private static void write(Feed feed, String table, boolean upsert) {
    if (upsert) {
      long firstId = feed.size() / 4;
      feed.addKeys(table, "main", firstId, 50);
      feed.addKeys(table, "main", firstId, 50);
    } else {
      feed.add(table, 100);
    }
  }
}
