package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Cluster;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;
import org.apache.iceberg.TableProperties;

/** Whether anything grows over 5,000 checkpoints, each of which writes the next 4 of 20 tables. */
final class SoakBench {
  private static final int CHECKPOINTS = 5000;
  private static final int SAMPLE_EVERY = 500;
  private static final int TABLES_PER_CHECKPOINT = 4;
  private static final int EXPIRE_EVERY = 100;
  private static final int RETAINED = 5;
  private static final Workload WORKLOAD =
      Workload.dynamic(20, 2, Shape.NARROW)
          .inAvro()
          .with(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
          .with(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "5");

  private SoakBench() {}

  static void run(Cluster cluster, Report report) throws Exception {
    try (Job job = cluster.start(Contender.LINEAGE, WORKLOAD)) {
      for (int done = 1; done <= CHECKPOINTS; done++) {
        job.write((long) TABLES_PER_CHECKPOINT * WORKLOAD.parallelism());
        long checkpoint = job.checkpoint();
        job.awaitCommits();
        if (done % EXPIRE_EVERY == 0) {
          IntStream.range(0, WORKLOAD.tables()).parallel().forEach(table -> expire(job, table));
        }
        if (done % SAMPLE_EVERY == 0) {
          sample(job, checkpoint, done, report);
        }
      }
    }
  }

  private static void expire(Job job, int table) {
    job.warehouse()
        .table(table)
        .expireSnapshots()
        .expireOlderThan(System.currentTimeMillis())
        .retainLast(RETAINED)
        .commit();
  }

  private static void sample(Job job, long checkpoint, int done, Report report) throws Exception {
    job.meter().awaitQuiet();
    double heap = Heap.liveMegabytes();
    int threads = ManagementFactory.getThreadMXBean().getThreadCount();
    long state = job.stats(checkpoint).getStateSize();
    int properties =
        job.warehouse().table(0).properties().entrySet().stream()
            .mapToInt(entry -> entry.getKey().length() + entry.getValue().length())
            .sum();
    System.err.printf(
        "%d checkpoints: heap %.1f MB, %d threads, state %d bytes, properties %d bytes%n",
        done, heap, threads, state, properties);
    String half = done <= CHECKPOINTS / 2 ? ", first half" : ", second half";
    report.figure("Live heap" + half, Unit.MEGABYTES).lineage().add(heap);
    report.figure("Threads" + half, Unit.COUNT).lineage().add(threads);
    report.figure("State" + half, Unit.BYTES).lineage().add((double) state);
    report.figure("A table's properties" + half, Unit.BYTES).lineage().add(properties);
  }
}
