package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Request.Kind;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.time.Duration;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/** From submitting a job with a savepoint until the savepoint's pending files are committed. */
final class RestoreBench {
  private static final int ROUNDS = 7;
  private static final int FILE_ROUNDS = 3;

  private RestoreBench() {}

  static void run(Rig rig, Report report) throws Exception {
    Report warmUp = new Report();
    behindSnapshots(rig, warmUp, 1000);
    Figure shortHistory = behindSnapshots(rig, report, 1000);
    Figure longHistory = behindSnapshots(rig, report, 10_000);
    report.growth("with 10 times the snapshots, the time", shortHistory, longHistory);
    Figure fewFiles = pendingFiles(rig, report, 1000, Duration.ZERO);
    Figure manyFiles = pendingFiles(rig, report, 10_000, Duration.ZERO);
    report.growth("with 10 times the files, the time", fewFiles, manyFiles);
    pendingFiles(rig, report, 10_000, TimedRound.LATENCY);
  }

  /** The worst case for both sinks: their last commit lies behind another writer's snapshots. */
  private static Figure behindSnapshots(Rig rig, Report report, int snapshots) throws Exception {
    Figure time = report.figure(snapshots + " snapshots", Unit.MILLIS);
    Workload workload = Workload.single(2, Shape.NARROW).inAvro();
    Turns.take(
        ROUNDS,
        contender -> {
          try (Job job = rig.start(contender, workload)) {
            job.commitRound();
            job.write(workload.rowsPerRound());
            String savepoint = job.suspend();
            Table table = job.warehouse().table(0);
            table.newFastAppend().commit();
            History.repeatLastSnapshot(table, snapshots - 1);
            job.meter().delay(request -> TimedRound.LATENCY);
            time.of(contender).add((double) job.resume(savepoint).toMillis());
          }
        });
    return time;
  }

  private static Figure pendingFiles(Rig rig, Report report, int files, Duration perCheck)
      throws Exception {
    String label = files + " pending files, " + perCheck.toMillis() + " ms to check one";
    Figure time = report.figure(label, Unit.MILLIS);
    Figure checks = report.figure(files + " pending files: checks that one exists", Unit.COUNT);
    // Parquet, for its column statistics. Each open file has a buffer of the size of a page.
    Workload filePerRow =
        Workload.single(2, Shape.NARROW)
            .with(TableProperties.PARQUET_PAGE_SIZE_BYTES, "1024")
            .hashedBy(spec -> spec.identity("id"));
    Turns.take(
        FILE_ROUNDS,
        contender -> {
          try (Job job = rig.start(contender, filePerRow)) {
            job.write(files);
            String savepoint = job.suspend();
            job.meter()
                .delay(
                    request -> request.kind() == Kind.DATA_CHECK ? perCheck : TimedRound.LATENCY);
            time.of(contender).add((double) job.resume(savepoint).toMillis());
            checks.of(contender).add((double) job.meter().count(Kind.DATA_CHECK));
          }
        });
    return time;
  }
}
