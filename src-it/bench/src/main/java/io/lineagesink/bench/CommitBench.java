package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.CatalogKind;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.time.Duration;

/** How long a checkpoint over 100 tables takes, and how long until the last table has its rows. */
final class CommitBench {
  private static final Workload WORKLOAD = Workload.dynamic(100, 4, Shape.NARROW);
  private static final long ROWS = 100 * 100;
  private static final int WARM_UP = 15;

  private CommitBench() {}

  static void commit(Rig rig, Report report) throws Exception {
    Figure metastore = report.figure("Metastore", Unit.MILLIS);
    try (Duel duel = Duel.start(rig, WORKLOAD)) {
      duel.warmUp(WARM_UP);
      timeCommits(duel, 5, metastore);
      for (Contender contender : Contender.values()) {
        Job job = duel.job(contender);
        job.meter().delay(request -> Duration.ZERO);
        job.meter().awaitQuiet();
        for (int table = 0; table < WORKLOAD.tables(); table++) {
          History.repeatLastSnapshot(job.warehouse().table(table), 1000);
        }
      }
      duel.warmUp(2);
      timeCommits(duel, 3, report.figure("Metastore, 1,000 more snapshots each", Unit.MILLIS));
    }
    // The JIT compiler has done most of its work by now.
    try (Duel duel = Duel.start(rig, WORKLOAD.on(CatalogKind.REST))) {
      duel.warmUp(3);
      timeCommits(duel, 3, report.figure("REST", Unit.MILLIS));
    }
    report.headline("Commit 100 tables, 20 ms per request (shorter is better)", metastore);
  }

  private static void timeCommits(Duel duel, int rounds, Figure figure) throws Exception {
    Turns.take(
        rounds,
        contender -> {
          Job job = duel.job(contender);
          job.meter().delay(request -> TimedRound.LATENCY);
          figure.of(contender).add((double) TimedRound.run(job, ROWS).commitMillis());
        });
  }

  static void checkpoint(Rig rig, Report report) throws Exception {
    Figure duration = report.figure("Checkpoint duration", Unit.MILLIS);
    try (Duel duel = Duel.start(rig, WORKLOAD)) {
      duel.warmUp(WARM_UP);
      Turns.take(
          15,
          contender -> {
            Job job = duel.job(contender);
            job.meter().delay(request -> TimedRound.LATENCY);
            long checkpoint = TimedRound.start(job, ROWS);
            // The commits are not timed here.
            job.meter().delay(request -> Duration.ZERO);
            duration.of(contender).add((double) TimedRound.of(job, checkpoint).checkpointMillis());
          });
    }
    report.headline("Checkpoint 100 tables (shorter is better)", duration);
  }
}
