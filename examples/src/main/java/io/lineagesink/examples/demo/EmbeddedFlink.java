package io.lineagesink.examples.demo;

import io.lineagesink.examples.Local;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/** An embedded Flink whose jobs checkpoint only when told to or at their end, and never restart. */
final class EmbeddedFlink implements AutoCloseable {
  private static final Duration NEVER = Duration.ofDays(365);
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  private final MiniCluster flink;
  private final Path checkpoints;

  EmbeddedFlink(int slots, Scratch scratch) throws Exception {
    checkpoints = scratch.resolve("checkpoints");
    Configuration settings =
        Local.flink()
            .set(CoreOptions.TMP_DIRS, scratch.resolve("").toString())
            .set(WebOptions.TMP_DIR, scratch.resolve("").toString())
            // A busy laptop is not a dead cluster.
            .set(RpcOptions.ASK_TIMEOUT_DURATION, PATIENCE)
            .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, PATIENCE);
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(slots)
                .build());
    flink.start();
  }

  StreamExecutionEnvironment newJob(int parallelism) {
    return new StreamExecutionEnvironment(
        new Configuration()
            .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, NEVER)
            .set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, PATIENCE)
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file:" + checkpoints)
            .set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION));
  }

  JobID submit(JobGraph job) throws Exception {
    return flink.submitJob(job).get().getJobID();
  }

  /** Returns the completed checkpoint's location. */
  String checkpoint(JobID job) throws Exception {
    await(job, "its tasks to start", () -> allRunning(flink.getExecutionGraph(job).get()));
    return flink.triggerCheckpoint(job).get();
  }

  /** Waits for the condition, and fails if the job ends without meeting it. */
  void await(JobID job, String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (true) {
      boolean ended = flink.getJobStatus(job).get().isGloballyTerminalState();
      if (condition.call()) {
        return;
      }
      if (ended) {
        awaitSuccess(job);
      }
      if (ended || System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException("Job " + job + " waited in vain for " + what);
      }
      Thread.sleep(20);
    }
  }

  /** Returns once no task of the job runs, whether it was cancelled or had failed by itself. */
  void kill(JobID job) throws Exception {
    // Cancelling fails if the job has ended already, which is just as good.
    flink.cancelJob(job).handle((acknowledged, failure) -> job).get();
    flink.requestJobResult(job).get();
  }

  void awaitSuccess(JobID job) throws Exception {
    Throwable failure = flink.requestJobResult(job).get().getSerializedThrowable().orElse(null);
    if (failure != null) {
      Throwable cause =
          ExceptionUtils.findThrowable(failure, t -> t.getCause() == null).orElse(failure);
      throw new IllegalStateException("Job " + job + " failed: " + cause.getMessage(), failure);
    }
  }

  @Override
  public void close() {
    flink.closeAsync().join();
  }

  private static boolean allRunning(AccessExecutionGraph graph) {
    for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
      if (task.getExecutionState() != ExecutionState.RUNNING) {
        return false;
      }
    }
    return !graph.getAllVertices().isEmpty();
  }
}
