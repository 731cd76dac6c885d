package io.lineagesink.bench;

import io.lineagesink.bench.report.Figure;
import io.lineagesink.bench.report.Figure.Unit;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Shape;
import io.lineagesink.bench.rig.Workload;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.TableProperties;

/** Fails if anything grows over 5,000 checkpoints, each of which writes all 20 tables. */
final class SoakBench {
  private static final int CHECKPOINTS = 5000;
  private static final int SAMPLE_EVERY = 500;
  private static final double TOLERANCE = 1.1;
  private static final int EXPIRE_EVERY = 100;
  private static final int RETAINED = 5;
  private static final Workload WORKLOAD =
      Workload.dynamic(20, 2, Shape.NARROW)
          .inAvro()
          .with(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
          .with(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "5");

  private SoakBench() {}

  static void run(Rig rig, Report report) throws Exception {
    try (Job job = rig.start(Contender.LINEAGE, WORKLOAD)) {
      List<Figure> first = half(job, report, "first");
      List<Figure> second = half(job, report, "second");
      for (int i = 0; i < first.size(); i++) {
        if (second.get(i).lineage().median() > first.get(i).lineage().median() * TOLERANCE) {
          throw new IllegalStateException(second.get(i).label() + " has grown:\n" + report.text());
        }
      }
    }
  }

  private static List<Figure> half(Job job, Report report, String which) throws Exception {
    String half = ", " + which + " half";
    Figure heap = report.figure("Live heap" + half, Unit.MEGABYTES);
    Figure threads = report.figure("Threads" + half, Unit.COUNT);
    Figure state = report.figure("State" + half, Unit.BYTES);
    Figure properties = report.figure("A table's properties" + half, Unit.BYTES);
    for (int done = 1; done <= CHECKPOINTS / 2; done++) {
      long checkpoint = job.commitRound();
      if (done % EXPIRE_EVERY == 0) {
        IntStream.range(0, WORKLOAD.tables()).parallel().forEach(table -> expire(job, table));
      }
      if (done % SAMPLE_EVERY == 0) {
        job.meter().awaitQuiet();
        double live = Heap.liveMegabytes();
        heap.lineage().add(live);
        threads.lineage().add(ManagementFactory.getThreadMXBean().getThreadCount());
        state.lineage().add((double) job.stats(checkpoint).getStateSize());
        properties.lineage().add(propertyBytes(job));
        System.err.printf("Checkpoint %d: %.1f MB of live heap%n", checkpoint, live);
      }
    }
    return List.of(heap, threads, state, properties);
  }

  private static void expire(Job job, int table) {
    job.warehouse()
        .table(table)
        .expireSnapshots()
        .expireOlderThan(System.currentTimeMillis())
        .retainLast(RETAINED)
        .commit();
  }

  private static int propertyBytes(Job job) {
    return job.warehouse().table(0).properties().entrySet().stream()
        .mapToInt(entry -> entry.getKey().length() + entry.getValue().length())
        .sum();
  }
}
