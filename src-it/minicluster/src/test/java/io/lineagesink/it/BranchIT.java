package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.HeldCheckpoint;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.Maintenance;
import io.lineagesink.testkit.SinkKind;

/** Branches inherit each other's snapshots, and with them the sink's evidence. */
class BranchIT extends Scenario {
  private static final Branch AUDIT = new Branch(T.table(), "audit");

  @EveryFormat
  void twoBranchesGetTheirRowsOnceEach(SinkKind sink, Layout layout) {
    given(sink, layout, T, AUDIT);
    otherWriterCommits(T);
    createAuditFromMain();
    Job job = start();
    commit(job);

    // One branch's commit lands; the other's meets the outage that follows.
    assertGoesOn(restore(spec.parallelism(3), dieIn(job, Fault.lostResponse())));
  }

  @BothSinks
  void branchMadeFromAWrittenOneGetsItsOwnRowsOnce(SinkKind sink) {
    given(sink, Layout.V2_APPEND, T, AUDIT);
    Job job = start();
    commit(job, T);
    commit(job, T);
    createAuditFromMain();
    commit(job, AUDIT);

    assertGoesOn(restore(dieIn(job, Fault.lostResponse())));
  }

  @BothSinks
  void branchThatTheSinkCreatesStartsFromMain(SinkKind sink) {
    given(sink, Layout.V2_APPEND, T, AUDIT);
    Job job = start();
    input.alsoExpect(AUDIT, commit(job, T));
    Fault lost = faults.inject(Fault.lostResponse());
    commit(job, AUDIT);

    assertGoesOn(job);
    assertThat(lost.fired()).isOne();
  }

  @EveryFormat
  void branchFastForwardedToAWrittenOneGetsItsOwnRowsOnce(SinkKind sink, Layout layout) {
    given(sink, layout, T, AUDIT);
    Job job = start();
    commit(job, T);
    createAuditFromMain();
    input.alsoExpect(T, commit(job, AUDIT));
    input.alsoExpect(T, commit(job, AUDIT));
    publishAudit();

    assertGoesOn(restore(dieIn(job, Fault.lostResponse())));
  }

  @BothSinks
  void branchDroppedAfterItWasPublishedGoesOnFromMain(SinkKind sink) {
    given(sink, Layout.V2_APPEND, AUDIT);
    String savepoint = writeAuditAndStop();
    publishAudit();
    dropAudit();

    assertGoesOn(restore(savepoint));
  }

  @BothSinks
  void branchDroppedWithOurCommitsIsRefusedAndTheExactWayWorks(SinkKind sink) {
    given(sink, Layout.V2_APPEND, AUDIT);
    String savepoint = writeAuditAndStop();
    dropAudit();

    Stopped stopped = refusedOnceWritten(savepoint);
    assertThat(stopped.refusal().text()).contains(AUDIT.toString());
    stopped.refusal().takeExactWay(warehouse);

    assertGoesOn(restore(stopped.checkpoint()));
  }

  @BothSinks
  void branchDroppedAndExpiredIsRefusedAndAcceptingTheGapWorks(SinkKind sink) {
    given(sink, Layout.V2_APPEND, AUDIT);
    String savepoint = writeAuditAndStop();
    dropAudit();
    Maintenance.expire(table(T));

    input.giveUp(AUDIT, input.written(AUDIT));
    Refusal refusal = refusedOnceWritten(savepoint).refusal();
    assertThat(refusal.offersExactWay()).as(refusal.text()).isFalse();
    assertGoesOn(restore(refusal.acceptRewind(spec), savepoint));
  }

  @BothSinks
  void branchDroppedUnderARunningJobIsRefused(SinkKind sink) {
    given(sink, Layout.V2_APPEND, AUDIT);
    otherWriterCommits(T);
    createAuditFromMain();
    Job job = start();
    commit(job);
    write();
    HeldCheckpoint held = job.holdCheckpoint();
    dropAudit();

    Stopped stopped = refusedCommit(job, held::complete);
    stopped.refusal().takeExactWay(warehouse);
    assertGoesOn(restore(stopped.checkpoint()));
  }

  /** Returns a savepoint with nothing pending. */
  private String writeAuditAndStop() {
    otherWriterCommits(T);
    createAuditFromMain();
    Job job = start();
    commit(job);
    return job.stopWithSavepoint();
  }

  private void createAuditFromMain() {
    input.alsoExpect(AUDIT, input.expected(T));
    table(T).manageSnapshots().createBranch(AUDIT.name(), snapshotId(T)).commit();
  }

  private void publishAudit() {
    table(T).manageSnapshots().fastForwardBranch(T.name(), AUDIT.name()).commit();
  }

  private void dropAudit() {
    table(T).manageSnapshots().removeBranch(AUDIT.name()).commit();
  }
}
