package io.lineagesink.bench.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/** A MiniCluster on loopback, and a temporary directory for its tables and checkpoints. */
public final class Cluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  private final Path root;
  private final MiniCluster flink;

  /** Starts the cluster. */
  public Cluster() throws Exception {
    Configuration config = new Configuration();
    config.set(RestOptions.ADDRESS, LOOPBACK);
    config.set(RestOptions.BIND_ADDRESS, LOOPBACK);
    config.set(RestOptions.BIND_PORT, "0");
    config.set(JobManagerOptions.BIND_HOST, LOOPBACK);
    config.set(TaskManagerOptions.BIND_HOST, LOOPBACK);
    config.set(TaskManagerOptions.HOST, LOOPBACK);
    config.set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(128));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(128));
    root = Files.createTempDirectory("lineage-bench");
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(16)
                .build());
    flink.start();
  }

  /** {@return a running job that writes the workload to new tables} */
  public Job start(Contender contender, Workload workload) throws Exception {
    return new Job(this, contender, new Warehouse(newDirectory(), workload));
  }

  MiniCluster flink() {
    return flink;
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
    flink.closeAsync().join();
    FileUtils.deleteDirectory(root.toFile());
  }
}
