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
  private static final int CHECKPOINTS = 200;
  private static final Workload SINGLE = Workload.single(1, Shape.NARROW).inAvro();
  private static final Workload DYNAMIC = Workload.dynamic(2, 2, Shape.NARROW).inAvro();

  private RequestsBench() {}

  static void run(Rig rig, Report report) throws Exception {
    measure(rig, report, "One table, metastore", SINGLE);
    Figure dynamic = measure(rig, report, "Dynamic, metastore", DYNAMIC);
    measure(rig, report, "One table, REST", SINGLE.on(CatalogKind.REST));
    measure(rig, report, "Dynamic, REST", DYNAMIC.on(CatalogKind.REST));
    report.headline("Requests per table and checkpoint, dynamic sink (shorter is better)", dynamic);
  }

  private static Figure measure(Rig rig, Report report, String label, Workload workload)
      throws Exception {
    Figure total = report.figure(label, Unit.REQUESTS);
    double commits = (double) CHECKPOINTS * workload.tables();
    try (Duel duel = Duel.start(rig, workload)) {
      duel.warmUp(5);
      for (Contender contender : Contender.values()) {
        Job job = duel.job(contender);
        job.meter().awaitQuiet();
        job.meter().reset();
        for (int i = 0; i < CHECKPOINTS; i++) {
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
