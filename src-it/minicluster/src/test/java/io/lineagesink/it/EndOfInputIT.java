package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.TableRow;
import java.util.List;

/** Bounded input, whose last commit has no later checkpoint to fall back on. */
class EndOfInputIT extends Scenario {
  @BothSinks
  void streamingJobWhoseLastResponseIsLostCommitsOnce(SinkKind sink) {
    given(sink);
    assertEndsOnceDespite(impatient().bounded(), Fault.lostResponse());
  }

  @BothSinks
  void streamingJobWhoseLastRequestIsLostCommitsOnce(SinkKind sink) {
    given(sink, Layout.V2_UPSERT_PARTITIONED);
    assertEndsOnceDespite(impatient().bounded(), Fault.lostRequest());
  }

  @BothSinks
  void batchJobWhoseResponseIsLostCommitsOnce(SinkKind sink) {
    given(sink);
    assertEndsOnceDespite(impatient().batch(), Fault.lostResponse());
  }

  @BothSinks
  void batchJobWhoseCommitLandsLateCommitsOnce(SinkKind sink) {
    given(sink);
    Fault late = Fault.lateLanding();
    assertEndsOnceDespite(impatient().batch(), late);
    assertThat(late.landed()).isTrue();
  }

  @BothSinks
  void jobWithoutCheckpointsWhoseResponseIsLostCommitsOnce(SinkKind sink) {
    given(sink);
    assertEndsOnceDespite(impatient().bounded().withoutCheckpoints(), Fault.lostResponse());
  }

  @StockSinks
  void stockBatchJobWhoseResponseIsLost(SinkKind sink) {
    given(sink);
    assertEndsOnceDespite(spec.batch(), Fault.lostResponse());
  }

  private void assertEndsOnceDespite(JobSpec bounded, Fault fault) {
    write();
    input.feed().end();
    faults.inject(fault.thenDown());
    Job job = start(bounded);
    job.await("the fault fires", () -> fault.fired() > 0);
    job.awaitRestarts(1);
    faults.heal();

    job.awaitFinished();
    assertTables();
  }

  @BothSinks
  void streamingJobCommitsWhatFollowsItsLastPeriodicCheckpoint(SinkKind sink) {
    given(sink, Layout.V3_UPSERT);
    Job job = start(spec.bounded());
    commit(job);
    write();
    job.abortCheckpointBehindWriters();
    write();
    input.feed().end();

    job.awaitFinished();
    assertTables();
  }

  @BothSinks
  void secondSubmissionOfAStreamingJobAppends(SinkKind sink) {
    given(sink);
    assertEachSubmissionAppends(spec.bounded());
  }

  @BothSinks
  void secondSubmissionOfABatchJobAppends(SinkKind sink) {
    given(sink);
    assertEachSubmissionAppends(spec.batch());
  }

  private void assertEachSubmissionAppends(JobSpec bounded) {
    List<TableRow> rows = input.write(T);
    input.feed().end();
    start(bounded).awaitFinished();
    assertTables();

    start(bounded).awaitFinished();
    input.alsoExpect(T, rows);
    assertTables();
  }
}
