package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.time.Duration;

/** What one table at 2 s per request costs the checkpoints, and the commits of the other 99. */
final class IsolationBench {
  private static final Workload WORKLOAD = Workload.dynamic(Size.of(100, 8), 4, Shape.NARROW);
  private static final Duration SLOW = Duration.ofMillis(Size.of(2000, 500));

  private record Times(Figure checkpoint, Figure others) {
    Times(Report report, String label) {
      this(
          report.figure(label + ": checkpoint", Unit.MILLIS),
          report.figure(label + ": the other tables committed", Unit.MILLIS));
    }
  }

  private IsolationBench() {}

  static void run(Rig rig, Report report) throws Exception {
    Times without = new Times(report, "No slow table");
    Times with = new Times(report, "One slow table");
    try (Duel duel = Duel.start(rig, WORKLOAD)) {
      duel.warmUp(Size.of(15, 1));
      for (int turn = 0; turn < Size.of(3, 1); turn++) {
        series(duel, Contender.LINEAGE, Size.of(7, 2), TimedRound.LATENCY, without);
        series(duel, Contender.LINEAGE, Size.of(7, 2), SLOW, with);
      }
      // A round of Iceberg's sink takes over half a minute beside the slow table.
      series(duel, Contender.STOCK, 2, TimedRound.LATENCY, without);
      series(duel, Contender.STOCK, 2, SLOW, with);
    }
    report.growth("with the slow table, a checkpoint", without.checkpoint(), with.checkpoint());
    report.growth("with the slow table, the others' commit", without.others(), with.others());
  }

  /** Rounds that wait only for the other tables, so that each meets the first one's backlog. */
  private static void series(
      Duel duel, Contender contender, int rounds, Duration firstTable, Times times)
      throws Exception {
    Job job = duel.job(contender);
    String first = job.warehouse().pathOf(0);
    job.meter()
        .delay(request -> request.path().startsWith(first) ? firstTable : TimedRound.LATENCY);
    // Round 0 has no backlog to meet.
    for (int round = 0; round <= rounds; round++) {
      TimedRound timed = TimedRound.of(job, TimedRound.start(job, WORKLOAD.rowsPerRound()), 1);
      if (round > 0) {
        times.checkpoint().of(contender).add((double) timed.checkpointMillis());
        times.others().of(contender).add((double) timed.commitMillis());
      }
    }
    job.meter().delay(request -> Duration.ZERO);
    job.awaitRest();
  }
}
