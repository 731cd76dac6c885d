package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;

/** Checkpointed bytes, with one Parquet file per target. */
final class StateBench {
  private static final int TABLES = 100;

  private StateBench() {}

  static void run(Rig rig, Report report) throws Exception {
    Figure idle = report.figure("Per idle target", Unit.BYTES);
    Figure pending = report.figure("Per pending file of 20 columns, with its target", Unit.BYTES);
    Workload workload = Workload.dynamic(TABLES, 2, Shape.WIDE);
    for (Contender contender : Contender.values()) {
      try (Job job = rig.start(contender, workload)) {
        long empty = job.stats(job.checkpoint()).getStateSize();
        long withFiles = job.stats(job.commitRound()).getStateSize();
        long withTargets = job.stats(job.checkpoint()).getStateSize();
        idle.of(contender).add((withTargets - empty) / (double) TABLES);
        pending.of(contender).add((withFiles - empty) / (double) TABLES);
      }
    }
  }
}
