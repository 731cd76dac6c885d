package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.CatalogKind;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.time.Duration;

/** The commit of 100 tables when one is slow, when the catalog throttles, or has a small pool. */
final class SlowBench {
  private static final Workload WORKLOAD = Workload.dynamic(100, 4, Shape.NARROW).inAvro();
  private static final Duration SLOW = Duration.ofMillis(250);
  private static final int ADMITTED = 8;
  private static final int ROUNDS = 3;

  private SlowBench() {}

  static void run(Rig rig, Report report) throws Exception {
    try (Duel duel = Duel.start(rig, WORKLOAD)) {
      duel.warmUp(4);
      oneSlowTable(duel, report);
      throttled(duel, report);
    }
    try (Duel duel = Duel.start(rig, WORKLOAD.on(CatalogKind.TWO_CONNECTIONS))) {
      duel.warmUp(2);
      Figure commit = report.figure("Two connections per client: all committed", Unit.MILLIS);
      Turns.take(ROUNDS, contender -> commit.of(contender).add(commitMillis(duel.job(contender))));
    }
  }

  private static void oneSlowTable(Duel duel, Report report) throws Exception {
    Figure others = report.figure("One slow table: the other 99 committed", Unit.MILLIS);
    Figure all = report.figure("One slow table: all committed", Unit.MILLIS);
    Figure next = report.figure("One slow table: a checkpoint started meanwhile", Unit.MILLIS);
    Turns.take(
        ROUNDS,
        contender -> {
          Job job = duel.job(contender);
          String slow = job.warehouse().pathOf(0);
          job.meter().delay(request -> request.path().startsWith(slow) ? SLOW : TimedRound.LATENCY);
          long checkpoint = TimedRound.start(job, WORKLOAD.rowsPerRound());
          long following = job.checkpoint();
          TimedRound round = TimedRound.of(job, checkpoint);
          long othersDoneAt = job.warehouse().lastCommitMillis(1);
          others.of(contender).add((double) (othersDoneAt - round.completedAtMillis()));
          all.of(contender).add((double) round.commitMillis());
          next.of(contender).add((double) job.stats(following).getEndToEndDuration());
        });
  }

  private static void throttled(Duel duel, Report report) throws Exception {
    Figure commit = report.figure("Catalog admits 8 at once: all committed", Unit.MILLIS);
    Figure rejected = report.figure("Catalog admits 8 at once: turned away", Unit.REQUESTS);
    Turns.take(
        ROUNDS,
        contender -> {
          Job job = duel.job(contender);
          job.meter().throttleAbove(ADMITTED);
          job.meter().reset();
          commit.of(contender).add(commitMillis(job));
          rejected.of(contender).add((double) job.meter().rejected());
        });
  }

  private static double commitMillis(Job job) throws Exception {
    job.meter().delay(request -> TimedRound.LATENCY);
    return (double) TimedRound.run(job, WORKLOAD.rowsPerRound()).commitMillis();
  }
}
