package io.lineagesink.internal.stock;

import io.lineagesink.internal.operator.CheckpointRules;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the job around the sink while it is built. */
public final class JobChecks {
  private static final Logger LOG = LoggerFactory.getLogger(JobChecks.class);

  private JobChecks() {}

  /** The job's Flink configuration, as it stands. */
  public static ReadableConfig configuration(DataStream<?> input) {
    return input.getExecutionEnvironment().getConfiguration();
  }

  static void check(DataStream<?> input) {
    if (checkpointed(input)) {
      CheckpointRules.violation(configuration(input))
          .ifPresent(
              violation -> {
                throw new IllegalArgumentException(violation);
              });
    }
  }

  static void warn(DataStream<?> input) {
    if (checkpointed(input)) {
      CheckpointRules.warnOfStorage(configuration(input));
      CheckpointRules.warnOfRetention(configuration(input));
    } else if (unbounded(input)) {
      LOG.warn(
          "The job is unbounded and has no checkpoints, so the sink commits nothing while it runs."
              + " Set {}.",
          CheckpointingOptions.CHECKPOINTING_INTERVAL.key());
    }
  }

  private static boolean checkpointed(DataStream<?> input) {
    RuntimeExecutionMode mode = configuration(input).get(ExecutionOptions.RUNTIME_MODE);
    return mode != RuntimeExecutionMode.BATCH
        && input.getExecutionEnvironment().getCheckpointConfig().isCheckpointingEnabled();
  }

  private static boolean unbounded(DataStream<?> input) {
    return input.getTransformation().getTransitivePredecessors().stream()
        .anyMatch(
            step ->
                step instanceof WithBoundedness source
                    && source.getBoundedness() != Boundedness.BOUNDED);
  }
}
