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

  /** Starts the cluster. */
  public Rig() throws Exception {
    root = Files.createTempDirectory("lineage-bench");
    // As in production: the kit's own default would keep a soak's checkpoints in memory.
    cluster = Cluster.start(Map.of("execution.checkpointing.num-retained", "1"));
  }

  /** {@return a running job that writes the workload to new tables} */
  public Job start(Contender contender, Workload workload) throws Exception {
    return new Job(this, contender, new MeteredTables(newDirectory(), workload));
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
