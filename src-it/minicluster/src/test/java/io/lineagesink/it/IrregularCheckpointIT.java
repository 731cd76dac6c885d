package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.HeldCheckpoint;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import java.util.Map;

/** Checkpoints abort, overlap, go unannounced, or carry nothing. */
class IrregularCheckpointIT extends Scenario {
  @UpsertLayouts
  void abortedCheckpointLeavesOneRowPerKey(SinkKind sink, Layout layout) {
    given(sink, layout);
    Job job = writeTheSameKeysAroundAnAbort();

    job.stopWithSavepoint();
    assertTables();
    assertThat(job.restarts()).isZero();
  }

  @BothSinks
  void abortedCheckpointThenLostResponseLeavesOneRowPerKey(SinkKind sink) {
    given(sink, Layout.V3_UPSERT);
    Job job = writeTheSameKeysAroundAnAbort();

    // The first flush lands, and the second is still pending.
    assertGoesOn(restore(spec.parallelism(3), dieIn(job, Fault.lostResponse())));
  }

  @StockSinks
  void stockAbortedCheckpoint(SinkKind sink) {
    given(sink, Layout.V2_UPSERT_PARTITIONED);
    writeTheSameKeysAroundAnAbort().stopWithSavepoint();

    assertDamage(ROWS / 2, 0);
  }

  private Job writeTheSameKeysAroundAnAbort() {
    Job job = start();
    input.feed().addKeys(T.table(), T.name(), 0, ROWS / 2);
    job.abortCheckpointBehindWriters();
    input.feed().addKeys(T.table(), T.name(), 0, ROWS / 2);
    return job;
  }

  @AllSinks
  void checkpointAbortedAfterTheWholeSinkTookPartLeavesOneRowPerKey(SinkKind sink) {
    given(sink, Layout.V2_UPSERT_PARTITIONED);
    Job job = start();
    write();
    job.holdCheckpoint().abort();

    assertGoesOn(job);
  }

  @BothSinks
  void abortedCheckpointIsNotCommittedBeforeAFailover(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    write();
    job.holdCheckpoint().abort();
    job.failover();
    job.awaitRunning();

    assertThat(Tables.recordCount(table(T))).isEqualTo(ROWS);
    assertGoesOn(job);
  }

  @UpsertLayouts
  void missedNotificationCommitsOnceInOrder(SinkKind sink, Layout layout) {
    given(sink, layout);
    Job job = start();
    for (int i = 0; i < 2; i++) {
      write();
      job.checkpointUnnotified();
    }
    assertThat(Tables.recordCount(table(T))).isZero();

    assertGoesOn(job);
    assertThat(Tables.snapshots(table(T)))
        .map(snapshot -> snapshot.summary().get("lineage.stamp"))
        .filteredOn(stamp -> stamp != null)
        .map(stamp -> stamp.substring(stamp.indexOf(':') + 1))
        .containsExactly("1", "2", "3");
  }

  @BothSinks
  void missedNotificationsThenLostResponseCommitOnce(SinkKind sink) {
    given(sink);
    Job job = start();
    for (int i = 0; i < 2; i++) {
      write();
      job.checkpointUnnotified();
    }
    String checkpoint = dieIn(job, Fault.lostResponse());
    expireOurSnapshots(T);

    assertGoesOn(restore(checkpoint));
  }

  @BothSinks
  void ofTwoCheckpointsInFlightOnlyTheCompletedOneIsCommitted(SinkKind sink) {
    given(sink);
    Job job = start(concurrent());
    write();
    HeldCheckpoint first = job.holdCheckpoint();
    write();
    job.holdCheckpoint();
    first.complete();
    job.await("the first commit", () -> Tables.recordCount(table(T)) > 0);
    job.failover();
    job.awaitRunning();

    assertThat(Tables.recordCount(table(T))).isEqualTo(ROWS);
    assertGoesOn(job);
  }

  @BothSinks
  void ofTwoCheckpointsInFlightTheLaterCommitsForTheAbortedOne(SinkKind sink) {
    given(sink, Layout.V2_UPSERT_PARTITIONED);
    Job job = start(concurrent());
    write();
    HeldCheckpoint first = job.holdCheckpoint();
    write();
    HeldCheckpoint second = job.holdCheckpoint();
    first.abort();
    second.complete();
    awaitCommit(job, T);

    assertTables();
    assertGoesOn(job);
  }

  private JobSpec concurrent() {
    return spec.flink("execution.checkpointing.max-concurrent-checkpoints", "3");
  }

  @BothSinks
  void savepointThenFailoverToTheCheckpointBeforeItCommitsOnce(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    write();
    String savepoint = job.savepoint();
    job.failover();
    job.awaitRunning();

    assertThat(job.checkpointStats().getLatestRestoredCheckpoint().getExternalPath())
        .isNotEqualTo(savepoint);
    assertThat(Tables.recordCount(table(T))).isEqualTo(ROWS);
    assertGoesOn(job);
    // The savepoint's pending rows have since been written again, to other files.
    refusedRestore(spec, savepoint);
  }

  @BothSinks
  void idleCheckpointsCommitNothingAndSurviveExpiry(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    Map<String, String> before = versions();
    for (int i = 0; i < 25; i++) {
      job.checkpoint();
    }
    String savepoint = job.stopWithSavepoint();
    assertThat(versions()).isEqualTo(before);
    expireOurSnapshots(T);

    assertGoesOn(restore(savepoint));
  }
}
