package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Request.Side;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.time.Duration;
import org.apache.iceberg.TableProperties;

/** How the committer's requests, time and heap grow from 100 tables to 1,000. */
final class ManyBench {
  /** Iceberg's default is 100, which would take a hundred thousand commits to reach. */
  private static final int MERGE_AT = 8;

  private record Cost(Figure committer, Figure writers, Figure time, Figure heap) {}

  private ManyBench() {}

  static void run(Rig rig, Report report) throws Exception {
    try (Duel duel = Duel.start(rig, workload(100))) {
      duel.warmUp(2 * MERGE_AT);
    }
    Cost few = measure(rig, report, 100);
    Cost many = measure(rig, report, 1000);
    report.growth("the committer's requests per table", few.committer(), many.committer());
    report.growth("the commit time", few.time(), many.time());
    report.growth("the heap", few.heap(), many.heap());
  }

  private static Workload workload(int tables) {
    return Workload.dynamic(tables, 4, Shape.NARROW)
        .inAvro()
        .with(TableProperties.MANIFEST_MIN_MERGE_COUNT, Integer.toString(MERGE_AT));
  }

  private static Cost measure(Rig rig, Report report, int tables) throws Exception {
    Cost cost =
        new Cost(
            report.figure(tables + " tables: the committer, per table", Unit.REQUESTS),
            report.figure(tables + " tables: the writers, per table", Unit.REQUESTS),
            report.figure(tables + " tables: all committed", Unit.MILLIS),
            report.figure(tables + " tables: heap that the job gained", Unit.MEGABYTES));
    Workload workload = workload(tables);
    for (Contender contender : Contender.values()) {
      // The stock sink is only counted: with delays, one commit of 1,000 tables takes minutes.
      boolean timed = contender == Contender.LINEAGE;
      try (Job job = rig.start(contender, workload)) {
        double heapAtStart = Heap.liveMegabytes();
        job.commitRound();
        if (timed) {
          job.commitRound();
          job.meter()
              .delay(request -> request.side() == Side.WRITER ? Duration.ZERO : TimedRound.LATENCY);
        }
        job.meter().awaitQuiet();
        // The last of the timed rounds merges the manifests.
        for (int round = 0; round < (timed ? MERGE_AT - 2 : 1); round++) {
          job.meter().reset();
          long millis = TimedRound.run(job, workload.rowsPerRound()).commitMillis();
          job.meter().awaitQuiet();
          cost.committer().of(contender).add(job.meter().count(Side.COMMITTER) / (double) tables);
          cost.writers().of(contender).add(job.meter().count(Side.WRITER) / (double) tables);
          if (timed) {
            cost.time().of(contender).add((double) millis);
          }
        }
        cost.heap().of(contender).add(Heap.liveMegabytes() - heapAtStart);
      }
    }
    return cost;
  }
}
