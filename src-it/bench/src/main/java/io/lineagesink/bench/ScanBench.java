package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.CloseableIterable;

/** What a reader pays to load a table and plan a full scan of it after 1,000 commits. */
final class ScanBench {
  private static final int COMMITS = 1000;

  private ScanBench() {}

  static void run(Rig rig, Report report) throws Exception {
    Figure time = report.figure("Load and plan, 20 ms per request", Unit.MILLIS);
    Figure requests = report.figure("Load and plan", Unit.REQUESTS);
    Figure manifests = report.figure("Manifests", Unit.BYTES);
    Figure metadata = report.figure("Metadata file", Unit.BYTES);
    try (Duel duel = Duel.start(rig, Workload.single(1, Shape.NARROW).inAvro())) {
      duel.warmUp(COMMITS);
      Turns.take(20, contender -> plan(duel.job(contender)));
      Turns.take(
          9,
          contender -> {
            Job job = duel.job(contender);
            job.meter().delay(request -> TimedRound.LATENCY);
            job.meter().reset();
            long start = System.nanoTime();
            Table table = plan(job);
            time.of(contender).add((System.nanoTime() - start) / 1e6);
            requests.of(contender).add((double) job.meter().count());
            manifests.of(contender).add(manifestBytes(table));
            Path file = Path.of(TableUtil.metadataFileLocation(table));
            metadata.of(contender).add((double) Files.size(file));
          });
    }
  }

  private static Table plan(Job job) throws IOException {
    Table table = job.warehouse().meteredTable(0);
    long rows = 0;
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        rows += task.file().recordCount();
      }
    }
    if (rows != COMMITS) {
      throw new IllegalStateException("Planned " + rows + " rows instead of " + COMMITS);
    }
    return table;
  }

  private static double manifestBytes(Table table) {
    return table.currentSnapshot().allManifests(table.io()).stream()
        .mapToDouble(ManifestFile::length)
        .sum();
  }
}
