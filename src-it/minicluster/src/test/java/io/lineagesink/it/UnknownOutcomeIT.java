package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.HeldCheckpoint;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobStatus;
import org.apache.iceberg.exceptions.NotFoundException;

/** The catalog's answer is late, wrong or missing. */
class UnknownOutcomeIT extends Scenario {
  @EveryLayout
  void lateLandingCommitsOnce(SinkKind sink, Layout layout) {
    given(sink, layout);
    assertGoesOn(restoreAheadOfALateCommit());
  }

  @BothSinks
  void lateLandingDuringARetryCommitsOnce(SinkKind sink) {
    given(sink);
    Job job = start();
    Fault late = faults.inject(Fault.lateLanding());
    commit(job);

    assertGoesOn(job);
    assertThat(late.landed()).isTrue();
    assertThat(job.restarts()).isZero();
  }

  @StockSinks
  void stockLateLanding(SinkKind sink) {
    given(sink);
    finish(restoreAheadOfALateCommit());
    assertDamage(sink.dynamic() ? 0 : ROWS, 0);
  }

  private Job restoreAheadOfALateCommit() {
    Job first = start();
    commit(first);
    Fault late = Fault.lateLanding();
    String checkpoint = dieIn(first, late);
    assertThat(Tables.recordCount(table(T))).as("rows before it lands").isEqualTo(input.stored());
    Job second = restore(checkpoint);
    second.await("the late commit lands", late::landed);
    return second;
  }

  @EveryFormat
  void falseConflictCommitsOnce(SinkKind sink, Layout layout) {
    given(sink, layout);
    Job job = meet(Fault.falseConflict());

    assertGoesOn(job);
    assertThat(job.restarts()).isZero();
  }

  @StockSinks
  void stockFalseConflict(SinkKind sink) {
    given(sink);
    Job job = meet(Fault.falseConflict());

    if (sink.dynamic()) {
      job.stopWithSavepoint();
      assertThatThrownBy(() -> Tables.rows(table(T))).isInstanceOf(NotFoundException.class);
    } else {
      assertGoesOn(job);
    }
  }

  @BothSinks
  void falseSuccessCommitsOnce(SinkKind sink) {
    given(sink);
    Job job = meet(Fault.falseSuccess());

    assertGoesOn(job);
    assertThat(job.restarts()).isZero();
  }

  @StockSinks
  void stockFalseSuccess(SinkKind sink) {
    given(sink);
    Job job = meet(Fault.falseSuccess());

    finish(job);
    assertDamage(0, ROWS);
    assertThat(job.lastFailure()).isEmpty();
  }

  /** Starts a job whose second commit meets the fault. */
  private Job meet(Fault fault) {
    Job job = start();
    commit(job);
    faults.inject(fault);
    write();
    job.checkpoint();
    fault.awaitFired();
    return job;
  }

  @UpsertLayouts
  void alwaysUnknownCommitsOnce(SinkKind sink, Layout layout) {
    given(sink, layout);
    Job job = start();
    Fault lost = faults.inject(Fault.lostResponse().always());
    commit(job);
    commit(job);

    assertGoesOn(job);
    assertThat(lost.fired()).isEqualTo(3);
    assertThat(job.restarts()).isZero();
  }

  @BothSinks
  void everyWrongAnswerInTurnCommitsOnce(SinkKind sink) {
    given(sink, Layout.V2_UPSERT_PARTITIONED);
    Job job = start();
    List<Fault> wrongAnswers =
        Stream.of(
                Fault.falseSuccess(),
                Fault.lostRequest(),
                Fault.falseConflict(),
                Fault.falseSuccess(),
                Fault.lostResponse(),
                Fault.lateLanding())
            .map(faults::inject)
            .toList();
    commit(job);
    commit(job);

    assertGoesOn(job);
    assertThat(wrongAnswers).allMatch(fault -> fault.fired() == 1);
  }

  @BothSinks
  void someTablesOnlyCommitsOnce(SinkKind sink) {
    given(sink, Layout.V2_APPEND, T, U, V);
    Job job = start();
    commit(job);
    Fault landed = faults.inject(Fault.lostResponse().on(U.table()).thenDown());
    Fault missed = faults.inject(Fault.lostRequest().on(V.table()).thenDown());
    write();
    String checkpoint = job.checkpoint();
    awaitCommit(job, T);
    landed.awaitFired();
    missed.awaitFired();
    job.cancel();
    faults.heal();
    assertThat(branches)
        .map(branch -> Tables.recordCount(table(branch)))
        .containsExactly(2L * ROWS, 2L * ROWS, 1L * ROWS);

    assertGoesOn(restore(spec.parallelism(1), checkpoint));
  }

  @BothSinks
  void catalogDownRestartsThenCommitsOnce(SinkKind sink) {
    given(sink);
    assertOutlasts(Fault.down());
  }

  @BothSinks
  void catalogHangingRestartsThenCommitsOnce(SinkKind sink) {
    given(sink);
    assertOutlasts(Fault.hang());
  }

  private void assertOutlasts(Fault outage) {
    Job job = start(impatient());
    commit(job);
    int restarts = job.restarts();
    commitInto(job, outage);
    job.awaitRestarts(restarts + 1);
    assertThat(job.lastFailure()).contains(CommitTimeoutException.class.getName(), T.table());
    faults.heal();

    // No stop with a savepoint: on a slow machine this job may time out again, which would fail it.
    commit(job);
    assertTables();
  }

  @BothSinks
  void cancelWorksWhileTheCatalogHangs(SinkKind sink) {
    given(sink);
    Job job = start();
    String checkpoint = commitInto(job, Fault.hang());

    job.cancel();
    assertThat(job.status()).isEqualTo(JobStatus.CANCELED);
    faults.heal();
    assertGoesOn(restore(checkpoint));
  }

  @BothSinks
  void cancelWorksWhileARestoreWaitsForTheCatalog(SinkKind sink) {
    given(sink);
    Job job = start();
    commitInto(job, Fault.hang());
    int reads = faults.reads();
    job.failover();
    job.await("the restored sink reads the table", () -> faults.reads() > reads);

    job.cancel();
    assertThat(job.status()).isEqualTo(JobStatus.CANCELED);
  }

  /** The outage begins after the writers have flushed, so that it is the commit that meets it. */
  private String commitInto(Job job, Fault outage) {
    write();
    HeldCheckpoint held = job.holdCheckpoint();
    faults.inject(outage);
    String checkpoint = held.complete();
    outage.awaitFired();
    return checkpoint;
  }
}
