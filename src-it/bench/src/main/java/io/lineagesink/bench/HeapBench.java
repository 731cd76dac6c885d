package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;

/**
 * 64 tables of 2,000 snapshots each, in the small heap that the script gives this JVM. A run has
 * one sink, because running out of memory ends it.
 */
final class HeapBench {
  private static final Workload WORKLOAD =
      Workload.dynamic(Size.of(64, 4), 4, Shape.NARROW).inAvro();
  private static final int SNAPSHOTS = Size.of(2000, 50);
  private static final int ROUNDS = 3;

  private HeapBench() {}

  static void run(Rig rig, Report report, Contender contender) throws Exception {
    try (Job job = rig.start(contender, WORKLOAD)) {
      job.commitRound();
      // The job is down while the histories grow, so that no cache holds a short one.
      job.write(WORKLOAD.rowsPerRound());
      String savepoint = job.suspend();
      for (int table = 0; table < WORKLOAD.tables(); table++) {
        History.repeatLastSnapshot(job.warehouse().table(table), SNAPSHOTS - 2);
      }
      job.meter().delay(request -> TimedRound.LATENCY);
      long restore = job.resume(savepoint).committed().toMillis();
      report.figure("Restore: all committed", Unit.MILLIS).of(contender).add((double) restore);

      for (int round = 0; round < ROUNDS; round++) {
        job.awaitRest();
        TimedRound timed = TimedRound.run(job, WORKLOAD.rowsPerRound());
        report
            .figure("Checkpoint", Unit.MILLIS)
            .of(contender)
            .add((double) timed.checkpointMillis());
        report
            .figure("All committed", Unit.MILLIS)
            .of(contender)
            .add((double) timed.commitMillis());
      }
      job.awaitRest();
      report.figure("Live heap at rest", Unit.MEGABYTES).of(contender).add(Heap.liveMegabytes());
      report
          .figure("Heap limit", Unit.MEGABYTES)
          .of(contender)
          .add(Runtime.getRuntime().maxMemory() / 1e6);
    }
  }
}
