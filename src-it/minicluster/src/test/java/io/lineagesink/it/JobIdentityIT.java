package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Cluster;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import java.util.Map;
import org.apache.flink.api.common.JobID;

/** Jobs that start from empty state are new writers, whatever their JobID. */
class JobIdentityIT extends Scenario {
  @BothSinks
  void sameJobIdWithoutStateCommitsOnce(SinkKind sink) {
    given(sink);
    runTwiceUnderOneJobId();
    assertTables();
  }

  @StockSinks
  void stockSameJobIdWithoutState(SinkKind sink) {
    given(sink);
    runTwiceUnderOneJobId();
    assertDamage(0, 2 * ROWS);
  }

  private void runTwiceUnderOneJobId() {
    JobSpec fixed = spec.jobId(new JobID());
    Job first = start(fixed);
    commitBatches(first, 2);

    try (Cluster next = Cluster.start(Map.of());
        Job second =
            fixed
                .on(next)
                .feed(input.switchFeed(T))
                .flink("execution.checkpointing.dir", dir.resolve("next").toUri().toString())
                .start()) {
      commitBatches(second, 3);
      assertThat(second.id()).isEqualTo(first.id());
      assertThat(second.lastFailure()).isEmpty();
    }
  }

  /** One checkpoint for each batch, so that both jobs use the same checkpoint IDs. */
  private void commitBatches(Job job, int count) {
    for (int i = 1; i < count; i++) {
      write();
      job.checkpoint();
    }
    finish(job);
  }

  @BothSinks
  void twoUnrelatedJobsShareATable(SinkKind sink) {
    given(sink);
    String first = dieIn(start(), Fault.lostResponse());
    JobSpec other = spec.feed(input.switchFeed(T));
    String second = dieIn(start(other), Fault.lostRequest());
    expireOurSnapshots(T);

    Job resumed = restore(first);
    assertGoesOn(restore(other, second));
    resumed.stopWithSavepoint();
    assertTables();
  }

  @BothSinks
  void failoverBeforeTheFirstCheckpointCommitsOnce(SinkKind sink) {
    given(sink);
    Job job = start();
    write();
    job.holdCheckpoint();
    job.failover();

    assertGoesOn(job);
  }
}
