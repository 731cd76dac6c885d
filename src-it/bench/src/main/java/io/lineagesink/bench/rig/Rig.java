package io.lineagesink.bench.rig;

import io.lineagesink.testkit.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/** A MiniCluster on loopback, and a temporary directory for its tables and checkpoints. */
public final class Rig implements AutoCloseable {
  private final Path root;
  private final Cluster cluster;

  /** Starts a cluster with room for two jobs of this parallelism. */
  public Rig(int parallelism) throws IOException {
    root = Files.createTempDirectory("lineage-bench");
    // Each shuffle needs buffers for every pair of subtasks.
    String network = Math.max(128, parallelism * parallelism * 3 / 2) + "m";
    cluster =
        Cluster.start(
            Map.of(
                "taskmanager.numberOfTaskSlots",
                Integer.toString(2 * parallelism),
                "taskmanager.memory.network.min",
                network,
                "taskmanager.memory.network.max",
                network,
                // The kit would keep every checkpoint and metric, in the heap that is measured.
                "execution.checkpointing.num-retained",
                "1",
                "metrics.reporter.test.filter.includes",
                "*:pendingCommits"));
  }

  /** {@return a running job that writes the workload to new tables} */
  public Job start(Contender contender, Workload workload) throws Exception {
    return new Job(this, contender, newTables(workload));
  }

  /** {@return new, empty tables of the workload} */
  public MeteredTables newTables(Workload workload) throws IOException {
    return new MeteredTables(newDirectory(), workload);
  }

  MiniCluster flink() {
    return cluster.miniCluster();
  }

  Path newDirectory() throws IOException {
    return Files.createTempDirectory(root, "d");
  }

  /** {@return an environment whose jobs never restart, and checkpoint only when told to} */
  StreamExecutionEnvironment newEnvironment(int parallelism) throws IOException {
    Configuration config = new Configuration();
    config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(365_000));
    config.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, newDirectory().toUri().toString());
    return new StreamExecutionEnvironment(config).setParallelism(parallelism);
  }

  @Override
  public void close() throws IOException {
    cluster.close();
    FileUtils.deleteDirectory(root.toFile());
  }
}
