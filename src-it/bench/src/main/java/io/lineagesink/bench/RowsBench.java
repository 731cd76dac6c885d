package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;

/** Rows per second into Parquet files, from the first row until its checkpoint is committed. */
final class RowsBench {
  private static final int PARALLELISM = 2;
  private static final int WARM_UP = 3;
  private static final int ROUNDS = 7;

  private RowsBench() {}

  static void hash(Rig rig, Report report) throws Exception {
    Figure narrow = report.figure("By day and region, 5 columns", Unit.THOUSAND_ROWS_PER_SECOND);
    measure(rig, byDayAndRegion(Shape.NARROW), 1_000_000, narrow);
    measure(
        rig,
        byDayAndRegion(Shape.WIDE),
        250_000,
        report.figure("By day and region, 20 columns", Unit.THOUSAND_ROWS_PER_SECOND));
    measure(
        rig,
        Workload.single(PARALLELISM, Shape.NARROW).hashedBy(spec -> spec.bucket("id", 16)),
        500_000,
        report.figure("By 16 buckets, 5 columns", Unit.THOUSAND_ROWS_PER_SECOND));
    report.headline("Write with hash distribution by day and region (longer is better)", narrow);
  }

  static void plain(Rig rig, Report report) throws Exception {
    Figure single = report.figure("One unpartitioned table", Unit.THOUSAND_ROWS_PER_SECOND);
    measure(rig, Workload.single(PARALLELISM, Shape.NARROW), 1_500_000, single);
    measure(
        rig,
        Workload.dynamic(8, PARALLELISM, Shape.NARROW),
        500_000,
        report.figure("Dynamic, 8 unpartitioned tables", Unit.THOUSAND_ROWS_PER_SECOND));
    report.headline("Write an unpartitioned table (longer is better)", single);
  }

  private static Workload byDayAndRegion(Shape shape) {
    return Workload.single(PARALLELISM, shape).hashedBy(spec -> spec.day("ts").identity("region"));
  }

  private static void measure(Rig rig, Workload workload, long rows, Figure figure)
      throws Exception {
    try (Duel duel = Duel.start(rig, workload)) {
      Turns.take(WARM_UP, contender -> rowsPerMilli(duel.job(contender), rows));
      Turns.take(
          ROUNDS, contender -> figure.of(contender).add(rowsPerMilli(duel.job(contender), rows)));
    }
  }

  private static double rowsPerMilli(Job job, long rows) throws Exception {
    long start = System.nanoTime();
    job.write(rows);
    job.checkpoint();
    job.awaitCommits();
    return rows / ((System.nanoTime() - start) / 1e6);
  }
}
