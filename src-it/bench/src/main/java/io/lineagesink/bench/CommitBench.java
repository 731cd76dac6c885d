package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Cluster;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;

/** How long a checkpoint over 100 tables takes, and how long until the last table has its rows. */
final class CommitBench {
  private static final Workload WORKLOAD = Workload.dynamic(100, 4, Shape.NARROW);
  private static final long ROWS = 100 * 100;

  private CommitBench() {}

  static void run(Cluster cluster, Report report) throws Exception {
    Figure commit = report.figure("Checkpoint complete to last table committed", Unit.MILLIS);
    Figure checkpoint = report.figure("Checkpoint duration", Unit.MILLIS);
    try (Duel duel = Duel.start(cluster, WORKLOAD)) {
      duel.warmUp(12);
      Turns.take(
          5,
          contender -> {
            Job job = duel.job(contender);
            job.meter().delay(request -> TimedRound.LATENCY);
            TimedRound round = TimedRound.run(job, ROWS);
            commit.of(contender).add((double) round.commitMillis());
            checkpoint.of(contender).add((double) round.checkpointMillis());
          });
    }
    report.headline("Commit 100 tables, 20 ms per request (shorter is better)", commit);
    report.headline("Checkpoint 100 tables (shorter is better)", checkpoint);
  }
}
