package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.Maintenance;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.TableRow;
import java.util.List;
import org.apache.iceberg.exceptions.NotFoundException;
import org.junit.jupiter.api.Test;

/** The table is rolled back under the job. */
class RollbackIT extends Scenario {
  private List<TableRow> gap;

  @EveryLayout
  void rollbackIsRefusedAndTheExactWayWorks(SinkKind sink, Layout layout) {
    given(sink, layout);
    Stopped stopped = refusedCommit(rollBackUnder(start()));

    assertThat(stopped.refusal().text()).contains(T.toString());
    stopped.refusal().takeExactWay(warehouse);
    assertGoesOn(restore(stopped.checkpoint()));
  }

  @EveryFormat
  void rollbackIsRefusedAndAcceptingTheGapWorks(SinkKind sink, Layout layout) {
    given(sink, layout);
    Stopped stopped = refusedCommit(rollBackUnder(start()));

    input.giveUp(T, gap);
    assertGoesOn(restore(stopped.refusal().acceptRewind(spec), stopped.checkpoint()));
  }

  @StockSinks
  void stockRollbackUnderARunningJob(SinkKind sink) {
    given(sink);
    Job job = rollBackUnder(start());
    job.stopWithSavepoint();

    assertDamage(0, ROWS);
    assertThat(job.lastFailure()).isEmpty();
  }

  @BothSinks
  void alwaysAcceptsARollbackAfterOneRestart(SinkKind sink) {
    given(sink);
    Job job = rollBackUnder(start(spec.set(Refusal.ACCEPT_REWIND, "always")));
    job.checkpoint();
    job.awaitRestarts(1);

    input.giveUp(T, gap);
    assertGoesOn(job);
    assertThat(job.restarts()).isOne();
  }

  @Test
  void rollbackOfOneOfSeveralTablesIsRefusedAndAccepted() {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V2_APPEND, T, U);
    Stopped stopped = refusedCommit(rollBackUnder(start()));

    assertThat(stopped.refusal().text()).contains(T.toString()).doesNotContain(U.toString());
    input.giveUp(T, gap);
    assertGoesOn(restore(stopped.refusal().acceptRewind(spec), stopped.checkpoint()));
  }

  /** Undoes the job's second commit to T, and feeds T a third batch. */
  private Job rollBackUnder(Job job) {
    commit(job);
    long kept = snapshotId(T);
    gap = commit(job, T);
    table(T).manageSnapshots().rollbackTo(kept).commit();
    input.write(T);
    return job;
  }

  @BothSinks
  void rollbackOfACommitThatTheSavepointStillHoldsIsCommittedAgain(SinkKind sink) {
    given(sink);
    assertGoesOn(restoreAfterRollback());
  }

  @StockSinks
  void stockRollbackThenRestore(SinkKind sink) {
    given(sink);
    assertCrashLoop(restoreAfterRollback(), NotFoundException.class.getName());
  }

  private Job restoreAfterRollback() {
    Job job = start();
    commit(job);
    long kept = snapshotId(T);
    String savepoint = finish(job);
    table(T).manageSnapshots().rollbackTo(kept).commit();
    return restore(savepoint);
  }

  @EveryFormat
  void rollbackBehindTheFirstCommitIsRefusedOnRestore(SinkKind sink, Layout layout) {
    given(sink, layout);
    otherWriterCommits(T);
    long kept = snapshotId(T);
    Job job = start();
    commit(job);
    String savepoint = finish(job);
    table(T).manageSnapshots().rollbackTo(kept).commit();

    refusedRestore(spec, savepoint).takeExactWay(warehouse);
    assertGoesOn(restore(savepoint));
  }

  @BothSinks
  void rollbackIsRefusedAfterAnotherWriterHasBuiltOnIt(SinkKind sink) {
    given(sink);
    Job job = rollBackUnder(start());
    otherWriterCommits(T);
    Stopped stopped = refusedCommit(job);

    input.giveUp(T, gap);
    assertGoesOn(restore(stopped.refusal().acceptRewind(spec), stopped.checkpoint()));
  }

  @BothSinks
  void rollbackOfAnotherWritersCommitIsNoReasonToStop(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    long kept = snapshotId(T);
    Maintenance.append(table(T), List.of(new TableRow(-1, "a mistake")));
    table(T).manageSnapshots().rollbackTo(kept).commit();

    assertGoesOn(job);
    assertThat(job.restarts()).isZero();
  }
}
