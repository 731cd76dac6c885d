package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.CatalogKind;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Request.Kind;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.util.List;
import java.util.Locale;

/** Requests per table and checkpoint in the steady state, over two cycles of manifest merging. */
final class RequestsBench {
  private static final int CHECKPOINTS = Size.of(200, 3);
  private static final int WIDE_CHECKPOINTS = Size.of(10, 1);
  private static final Workload SINGLE = Workload.single(1, Shape.NARROW).inAvro();
  private static final Workload DYNAMIC = Workload.dynamic(2, 2, Shape.NARROW).inAvro();

  private RequestsBench() {}

  static void run(Rig rig, Report report) throws Exception {
    measure(rig, report, "One table, metastore", SINGLE, CHECKPOINTS);
    Figure dynamic = measure(rig, report, "Dynamic, metastore", DYNAMIC, CHECKPOINTS);
    measure(rig, report, "One table, REST", SINGLE.on(CatalogKind.REST), CHECKPOINTS);
    measure(rig, report, "Dynamic, REST", DYNAMIC.on(CatalogKind.REST), CHECKPOINTS);
    // Too few checkpoints for a merge, but many tables for the writers to look up.
    for (int parallelism : List.of(4, 32)) {
      Workload many = Workload.dynamic(Size.of(100, 8), parallelism, Shape.NARROW).inAvro();
      measure(rig, report, "100 tables, parallelism " + parallelism, many, WIDE_CHECKPOINTS);
    }
    report.headline("Requests per table and checkpoint, dynamic sink (shorter is better)", dynamic);
  }

  private static Figure measure(
      Rig rig, Report report, String label, Workload workload, int checkpoints) throws Exception {
    Figure total = report.figure(label, Unit.REQUESTS);
    double commits = (double) checkpoints * workload.tables();
    try (Duel duel = Duel.start(rig, workload)) {
      duel.warmUp(5);
      for (Contender contender : Contender.values()) {
        Job job = duel.job(contender);
        job.meter().awaitQuiet();
        job.meter().reset();
        for (int i = 0; i < checkpoints; i++) {
          job.commitRound();
        }
        job.meter().awaitQuiet();
        total.of(contender).add(job.meter().count() / commits);
        for (Kind kind :
            List.of(
                Kind.LOAD,
                Kind.COMMIT,
                Kind.CREATE,
                Kind.OPEN,
                Kind.LENGTH,
                Kind.EXISTS,
                Kind.DELETE)) {
          report
              .figure(label + ": " + kind.name().toLowerCase(Locale.ROOT), Unit.REQUESTS)
              .of(contender)
              .add(job.meter().count(kind) / commits);
        }
      }
    }
    return total;
  }
}
