package io.lineagesink.internal.operator;

import io.lineagesink.api.CommitRefusedException;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.state.CheckpointStateOutputStream;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The checkpoint settings that the guarantee rests on. Checked at build, and again on the cluster.
 */
public final class CheckpointRules {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointRules.class);

  private static final String USE_FILES =
      "Set %s to a directory, and leave %s unset."
          .formatted(
              CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(),
              CheckpointingOptions.CHECKPOINT_STORAGE.key());

  /** More than Flink writes around the state: its name and its serializer. */
  private static final int FRAMING = 4096;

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

  /** Without a directory, state goes to the JobManager, which takes 5 MB of it. */
  public static void warnOfStorage(ReadableConfig configuration) {
    String storage = configuration.getOptional(CheckpointingOptions.CHECKPOINT_STORAGE).orElse("");
    boolean hasDirectory =
        configuration.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).isPresent();
    if (storage.equalsIgnoreCase("jobmanager") || (storage.isEmpty() && !hasDirectory)) {
      LOG.warn(
          "Checkpoints are kept in the JobManager, which takes 5 MB of state: about 2,000 pending files of 100 columns. {}",
          USE_FILES);
    }
  }

  /** Flink's own error would name neither this sink nor a setting, and repeat at each restart. */
  static void checkFits(byte[] state, CheckpointStreamFactory storage) {
    if (!(storage instanceof MemCheckpointStreamFactory)) {
      return;
    }
    // The limit is private, so a copy has to try it.
    try (CheckpointStateOutputStream copy =
        storage.createCheckpointStateOutputStream(CheckpointedStateScope.EXCLUSIVE)) {
      copy.write(state);
      copy.write(new byte[FRAMING]);
      copy.closeAndGetHandle();
    } catch (IOException e) {
      throw new CommitRefusedException(
          ("The sink's state has grown to %d KB with its pending files, which is more than the"
                  + " JobManager keeps of a checkpoint. No checkpoint holds the newest rows. %s")
              .formatted(state.length / 1024, USE_FILES));
    }
  }
}
