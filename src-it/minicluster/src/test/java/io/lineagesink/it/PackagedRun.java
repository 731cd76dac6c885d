package io.lineagesink.it;

import io.lineagesink.LineageSink;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.nio.file.Path;
import org.apache.iceberg.IcebergBuild;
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
        for (Layout layout : new Layout[] {Layout.V2_APPEND, Layout.V3_UPSERT}) {
          loseResponseAndRestore(sink, layout, warehouse, Path.of(args[0]));
        }
      }
      status = 0;
    } catch (Throwable e) {
      e.printStackTrace();
    }
    // The MiniCluster's threads would keep the JVM alive.
    System.exit(status);
  }

  private static void loseResponseAndRestore(
      SinkKind sink, Layout layout, Warehouse warehouse, Path dir) {
    Branch branch = Branch.main("db." + sink + "_" + layout);
    layout.create(warehouse, branch.table());
    Input input = new Input(layout.upsert);
    JobSpec spec =
        new JobSpec(sink, warehouse, input.feed(), dir)
            .table(branch.table())
            .upsert(layout.upsert)
            // A missing class must end the run, and not restart it for ever.
            .flink("restart-strategy.type", "none");

    Fault lost = warehouse.faults().inject(Fault.lostResponse().thenDown());
    String checkpoint;
    try (Job job = spec.start()) {
      input.write(branch);
      checkpoint = job.checkpoint();
      job.await("the response is lost", () -> lost.fired() > 0);
    }
    warehouse.faults().heal();
    try (Job job = spec.parallelism(3).restore(checkpoint)) {
      input.write(branch);
      job.stopWithSavepoint();
    }

    Table table = warehouse.table(branch.table());
    Tables.assertHolds(table, input.expected(branch));
    System.out.printf("%s %s rows=%d%n", sink, layout, Tables.rows(table).size());
  }
}
