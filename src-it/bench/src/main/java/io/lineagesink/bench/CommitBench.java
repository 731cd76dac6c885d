package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.CatalogKind;
import io.lineagesink.bench.rig.Cluster;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;

/** How long a checkpoint over 100 tables takes, and how long until the last table has its rows. */
final class CommitBench {
  private static final Workload WORKLOAD = Workload.dynamic(100, 4, Shape.NARROW);
  private static final long ROWS = 100 * 100;

  private record Times(Figure commit, Figure checkpoint) {
    Times(Report report, String catalog) {
      this(
          report.figure(catalog + ": checkpoint complete to last table committed", Unit.MILLIS),
          report.figure(catalog + ": checkpoint duration", Unit.MILLIS));
    }
  }

  private CommitBench() {}

  static void run(Cluster cluster, Report report) throws Exception {
    Times metastore = new Times(report, "Metastore");
    measure(cluster, WORKLOAD, 15, 5, metastore);
    // The JIT compiler has done most of its work by now.
    measure(cluster, WORKLOAD.on(CatalogKind.REST), 3, 3, new Times(report, "REST"));
    report.headline("Commit 100 tables, 20 ms per request (shorter is better)", metastore.commit());
    report.headline("Checkpoint 100 tables (shorter is better)", metastore.checkpoint());
  }

  private static void measure(
      Cluster cluster, Workload workload, int warmUp, int rounds, Times times) throws Exception {
    try (Duel duel = Duel.start(cluster, workload)) {
      duel.warmUp(warmUp);
      Turns.take(
          rounds,
          contender -> {
            Job job = duel.job(contender);
            job.meter().delay(request -> TimedRound.LATENCY);
            TimedRound round = TimedRound.run(job, ROWS);
            times.commit().of(contender).add((double) round.commitMillis());
            times.checkpoint().of(contender).add((double) round.checkpointMillis());
          });
    }
  }
}
