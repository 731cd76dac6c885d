package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Meter;
import io.lineagesink.bench.rig.MeteredTables;
import io.lineagesink.bench.rig.Request;
import io.lineagesink.bench.rig.Request.Kind;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** A commit of 10,000 files beside a writer that commits every 2 s, and a plain append of them. */
final class ContentionBench {
  private static final Workload WORKLOAD = Workload.filePerRow();
  private static final int FILES = Size.of(10_000, 1000);
  private static final int ROUNDS = Size.of(3, 1);
  private static final Duration PERIOD = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(Size.of(60, 8));

  /** Longer than the period, as for wide tables, whose 10,000 open files would not fit the heap. */
  private static final Duration LARGE_MANIFEST = Duration.ofMillis(2500);

  private static final long LARGE_BYTES = 20_000;

  private ContentionBench() {}

  static void run(Rig rig, Report report) throws Exception {
    Turns.take(
        ROUNDS,
        contender -> {
          List<DataFile> files = commit(rig, report, contender);
          if (contender == Contender.STOCK) {
            append(rig, report, files);
          }
        });
  }

  private static List<DataFile> commit(Rig rig, Report report, Contender contender)
      throws Exception {
    try (Job job = rig.start(contender, WORKLOAD)) {
      job.write(FILES);
      job.meter().delay(ContentionBench::delay);
      job.meter().reset();
      long checkpoint;
      boolean landed;
      try (RivalWriter unused = new RivalWriter(job.warehouse().table(0), PERIOD)) {
        checkpoint = job.checkpoint();
        landed = job.commitsWithin(PATIENCE);
      }
      add(
          report,
          "The sink",
          contender,
          job.meter(),
          TimedRound.of(job, checkpoint).commitMillis());
      report
          .figure("The sink: landed only once the writer stopped", Unit.COUNT)
          .of(contender)
          .add(landed ? 0 : 1);
      return files(job.warehouse().table(0));
    }
  }

  private static void append(Rig rig, Report report, List<DataFile> files) throws Exception {
    try (MeteredTables tables = rig.newTables(WORKLOAD);
        RivalWriter unused = new RivalWriter(tables.table(0), PERIOD)) {
      tables.meter().delay(ContentionBench::delay);
      long start = System.currentTimeMillis();
      AppendFiles append = tables.meteredTable(0).newAppend();
      files.forEach(append::appendFile);
      append.commit();
      add(
          report,
          "A plain append",
          Contender.STOCK,
          tables.meter(),
          tables.lastCommitMillis(0) - start);
    }
  }

  private static Duration delay(Request request) {
    return request.manifestBytes() > LARGE_BYTES ? LARGE_MANIFEST : TimedRound.LATENCY;
  }

  private static void add(Report report, String who, Contender column, Meter meter, long millis) {
    report.figure(who + ": committed", Unit.MILLIS).of(column).add((double) millis);
    report.figure(who + ": attempts", Unit.COUNT).of(column).add((double) meter.count(Kind.COMMIT));
    report
        .figure(who + ": manifests written", Unit.BYTES)
        .of(column)
        .add((double) meter.manifestBytes());
  }

  private static List<DataFile> files(Table table) throws IOException {
    List<DataFile> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().includeColumnStats().planFiles()) {
      tasks.forEach(task -> files.add(task.file()));
    }
    if (files.size() != FILES) {
      throw new IllegalStateException("The commit has " + files.size() + " files, not " + FILES);
    }
    return files;
  }
}
