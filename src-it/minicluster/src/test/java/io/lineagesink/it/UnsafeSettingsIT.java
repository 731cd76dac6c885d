package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Cluster;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.tasks.CheckpointCoordinatorConfiguration;

/** Settings that the job's client never saw are checked when the sink's operator opens. */
class UnsafeSettingsIT extends Scenario {
  private static final String MODE = "execution.checkpointing.mode";
  private static final String AFTER_FINISH =
      "execution.checkpointing.checkpoints-after-tasks-finish";

  @BothSinks
  void atLeastOnceCheckpointsAreRefusedOnTheCluster(SinkKind sink) {
    given(sink);
    assertRefused(MODE, "AT_LEAST_ONCE", "EXACTLY_ONCE");
  }

  @BothSinks
  void noCheckpointsAfterFinishedTasksIsRefusedOnTheCluster(SinkKind sink) {
    given(sink);
    assertRefused(AFTER_FINISH, "false", "true");
  }

  private void assertRefused(String key, String value, String remedy) {
    Map<String, String> before = versions();
    Job job = start(withLateSetting(key, value));

    assertThat(awaitRefusal(job, before).text()).contains(key, value, remedy);
    assertGoesOn(start(withLateSetting(key, remedy)));
  }

  private JobSpec withLateSetting(String key, String value) {
    Configuration setting = Configuration.fromMap(Map.of(key, value));
    return spec.editGraph(
        graph -> {
          graph.getJobConfiguration().addAll(setting);
          graph.getCheckpointConfig().configure(setting);
        });
  }

  @BothSinks
  void clusterWideAtLeastOnceDoesNotReachTheJob(SinkKind sink) {
    given(sink);
    try (Cluster cluster = Cluster.start(Map.of(MODE, "AT_LEAST_ONCE", AFTER_FINISH, "false"));
        Job job = spec.bounded().on(cluster).start()) {
      commit(job);
      CheckpointCoordinatorConfiguration used = job.graph().getCheckpointCoordinatorConfiguration();
      write();
      input.feed().end();
      job.awaitFinished();

      assertThat(used.isExactlyOnce()).isTrue();
      assertTables();
    }
  }
}
