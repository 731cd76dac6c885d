package io.lineagesink.bench;

import io.lineagesink.bench.report.Chart;
import io.lineagesink.bench.report.Report;
import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Rig;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.IcebergBuild;

/** Runs one benchmark, for {@code src-it/bench.sh}. */
public final class Bench {
  private static final List<String> CHARTED =
      List.of("commit", "checkpoint", "requests", "hash", "plain");

  private static final List<String> WIDE = List.of("commit", "checkpoint", "requests");

  private interface Benchmark {
    void run(Rig rig, Report report) throws Exception;
  }

  private Bench() {}

  /** Takes the benchmark's name, the directory for results, and the chart's file. */
  public static void main(String[] args) throws Exception {
    if (args.length != 3) {
      throw new IllegalArgumentException("Usage: Bench NAME RESULTS_DIRECTORY CHART_FILE");
    }
    String name = args[0];
    Path results = Path.of(args[1]);
    if (name.equals("chart")) {
      Chart.draw(results, CHARTED, Path.of(args[2]));
      System.out.println("Drew " + args[2]);
      return;
    }
    Benchmark benchmark = named(name);
    System.out.printf(
        "%n## %s (Iceberg %s, Java %s, %d cores)%n%n",
        name,
        IcebergBuild.version(),
        Runtime.version(),
        Runtime.getRuntime().availableProcessors());
    Report report = new Report();
    try (Rig rig = new Rig(WIDE.contains(name) ? 32 : 4)) {
      benchmark.run(rig, report);
    }
    if (Size.TOY) {
      System.out.println("Toy sizes: the labels do not hold, and the figures are not saved.");
    } else {
      report.save(results, name);
    }
    System.out.print(report.text());
    System.out.println("Every row was read back once.");
  }

  private static Benchmark named(String name) {
    return switch (name) {
      case "commit" -> CommitBench::commit;
      case "checkpoint" -> CommitBench::checkpoint;
      case "slow" -> SlowBench::run;
      case "catalogs" -> CommitBench::catalogs;
      case "isolation" -> IsolationBench::run;
      case "contention" -> ContentionBench::run;
      case "heap" -> (rig, report) -> HeapBench.run(rig, report, Contender.LINEAGE);
      case "heap-iceberg" -> (rig, report) -> HeapBench.run(rig, report, Contender.STOCK);
      case "restore-files" -> RestoreBench::files;
      case "requests" -> RequestsBench::run;
      case "scan" -> ScanBench::run;
      case "many" -> ManyBench::run;
      case "hash" -> RowsBench::hash;
      case "upserts" -> RowsBench::upserts;
      case "plain" -> RowsBench::plain;
      case "uploads" -> RowsBench::uploads;
      case "memory" -> MemoryBench::run;
      case "restore" -> RestoreBench::run;
      case "state" -> StateBench::run;
      case "soak" -> SoakBench::run;
      default -> throw new IllegalArgumentException("Unknown benchmark: " + name);
    };
  }
}
