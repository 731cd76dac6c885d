package io.lineagesink.internal.operator;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.JobType;

/** Whether a job takes checkpoints. No one method of Flink tells that in every version. */
final class Checkpointing {
  private Checkpointing() {}

  static boolean isOn(Environment task) {
    // A bounded job in the mode AUTOMATIC keeps its interval, but runs as a batch and takes no
    // checkpoint. A sink that waited for one would finish and commit nothing.
    return task.getJobType() != JobType.BATCH
        && task.getJobConfiguration()
            .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
            .filter(interval -> interval.toMillis() > 0)
            .isPresent();
  }
}
