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

/** From submitting a job with a savepoint until it runs, checkpoints, and has committed. */
final class RestoreBench {
  private static final int ROUNDS = Size.of(7, 1);
  private static final int FILE_ROUNDS = Size.of(3, 1);
  private static final int FEW = Size.of(1000, 20);
  private static final int MANY = 10 * FEW;

  private RestoreBench() {}

  /** Only the case of many files on slow storage. */
  static void files(Rig rig, Report report) throws Exception {
    pendingFiles(rig, new Report(), FEW, Duration.ZERO);
    pendingFiles(rig, report, MANY, TimedRound.LATENCY);
  }

  static void run(Rig rig, Report report) throws Exception {
    Report warmUp = new Report();
    behindSnapshots(rig, warmUp, FEW);
    Figure shortHistory = behindSnapshots(rig, report, FEW);
    Figure longHistory = behindSnapshots(rig, report, MANY);
    report.growth("with 10 times the snapshots, the time", shortHistory, longHistory);
    Figure fewFiles = pendingFiles(rig, report, FEW, Duration.ZERO);
    Figure manyFiles = pendingFiles(rig, report, MANY, Duration.ZERO);
    report.growth("with 10 times the files, the time", fewFiles, manyFiles);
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
            time.of(contender).add((double) job.resume(savepoint).committed().toMillis());
          }
        });
    return time;
  }

  private static Figure pendingFiles(Rig rig, Report report, int files, Duration perCheck)
      throws Exception {
    String label = files + " pending files, " + perCheck.toMillis() + " ms to check one";
    Figure time = report.figure(label + ": committed", Unit.MILLIS);
    Figure flowing = report.figure(label + ": rows flow", Unit.MILLIS);
    Figure checkpointed = report.figure(label + ": first checkpoint", Unit.MILLIS);
    Figure checks = report.figure(files + " pending files: checks that one exists", Unit.COUNT);
    Turns.take(
        FILE_ROUNDS,
        contender -> {
          try (Job job = rig.start(contender, Workload.filePerRow())) {
            job.write(files);
            String savepoint = job.suspend();
            job.meter()
                .delay(
                    request -> request.kind() == Kind.DATA_CHECK ? perCheck : TimedRound.LATENCY);
            Job.Resumed resumed = job.resume(savepoint);
            time.of(contender).add((double) resumed.committed().toMillis());
            flowing.of(contender).add((double) resumed.flowing().toMillis());
            checkpointed.of(contender).add((double) resumed.checkpointed().toMillis());
            checks.of(contender).add((double) job.meter().count(Kind.DATA_CHECK));
          }
        });
    return time;
  }
}
