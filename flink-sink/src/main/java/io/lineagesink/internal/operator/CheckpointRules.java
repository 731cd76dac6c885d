package io.lineagesink.internal.operator;

import java.time.Duration;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The checkpoint settings that the guarantee rests on. Checked at build, and again on the cluster.
 */
public final class CheckpointRules {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointRules.class);

  private CheckpointRules() {}

  /** Why a job with checkpoints and this configuration is unsafe, and the remedy. */
  public static Optional<String> violation(ReadableConfig configuration) {
    ConfigOption<CheckpointingMode> mode = CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE;
    if (configuration.get(mode) != CheckpointingMode.EXACTLY_ONCE) {
      return Optional.of(
          ("Invalid %s: %s (a restore would write rows again that a checkpoint already holds). Set"
                  + " it to EXACTLY_ONCE.")
              .formatted(mode.key(), configuration.get(mode)));
    }
    ConfigOption<Boolean> afterFinish = CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH;
    if (!configuration.get(afterFinish)) {
      return Optional.of(
          ("Invalid %s: false (without a final checkpoint, the last rows would never be committed)."
                  + " Set it to true.")
              .formatted(afterFinish.key()));
    }
    return Optional.empty();
  }

  /** A refusal fails the job for good, and by default Flink then deletes its checkpoints. */
  public static void warnOfRetention(ReadableConfig configuration) {
    ConfigOption<ExternalizedCheckpointRetention> retention =
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION;
    if (configuration.get(retention)
        == ExternalizedCheckpointRetention.NO_EXTERNALIZED_CHECKPOINTS) {
      LOG.warn(
          "Checkpoints are deleted when the job fails, so after a refusal there would be none to go on from. Set {} to RETAIN_ON_CANCELLATION.",
          retention.key());
    }
  }

  /** A commit blocks the operator, so the next checkpoint has to outwait it. */
  public static void warnOfTimeouts(ReadableConfig configuration, Duration commitTimeout) {
    Duration checkpointTimeout = configuration.get(CheckpointingOptions.CHECKPOINTING_TIMEOUT);
    if (commitTimeout.compareTo(checkpointTimeout.dividedBy(5).multipliedBy(4)) >= 0) {
      LOG.warn(
          "lineage.commit.timeout ({} ms) is near or above {} ({} ms), so a slow commit can make the"
              + " next checkpoint expire. Keep it below 80% of the checkpoint timeout.",
          commitTimeout.toMillis(),
          CheckpointingOptions.CHECKPOINTING_TIMEOUT.key(),
          checkpointTimeout.toMillis());
    }
  }
}
