package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.HeldCheckpoint;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.Maintenance;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NotFoundException;

/** Table maintenance removes the snapshots and files by which a sink knows what it has done. */
class EvidenceGoneIT extends Scenario {
  @EveryLayout
  void expiredEvidenceCommitsOnce(SinkKind sink, Layout layout) {
    given(sink, layout);
    assertGoesOn(restoreAfterExpiry(Fault.lostResponse()));
  }

  @BothSinks
  void expiryDoesNotHideThatACommitNeverLanded(SinkKind sink) {
    given(sink);
    assertGoesOn(restoreAfterExpiry(Fault.lostRequest()));
  }

  @StockSinks
  void stockExpiredEvidence(SinkKind sink) {
    given(sink);
    finish(restoreAfterExpiry(Fault.lostResponse()));
    assertDamage(ROWS, 0);
  }

  private Job restoreAfterExpiry(Fault fault) {
    Job job = start();
    commit(job);
    String checkpoint = dieIn(job, fault);
    expireOurSnapshots(T);
    return restore(spec.parallelism(3), checkpoint);
  }

  @BothSinks
  void lateLandingThenExpiryCommitsOnce(SinkKind sink) {
    given(sink);
    Fault late = Fault.lateLanding();
    String checkpoint = dieIn(start(), late);
    assertThat(late.land()).isTrue();
    expireOurSnapshots(T);

    assertGoesOn(restore(checkpoint));
  }

  @EveryFormat
  void expiredAfterACleanStopCommitsOnce(SinkKind sink, Layout layout) {
    given(sink, layout);
    assertGoesOn(restoreAfterCompaction());
  }

  @StockSinks
  void stockExpiredAfterACleanStop(SinkKind sink) {
    given(sink);
    assertCrashLoop(restoreAfterCompaction(), NotFoundException.class.getName());
  }

  /** The savepoint still lists the last commit as pending, and its files are gone. */
  private Job restoreAfterCompaction() {
    String savepoint = finish(start());
    Maintenance.compact(table(T));
    Maintenance.expire(table(T));
    assertThat(Tables.snapshots(table(T))).map(Snapshot::operation).containsExactly("replace");
    return restore(savepoint);
  }

  @BothSinks
  void formatV3UpsertsGoOnAfterExpiry(SinkKind sink) {
    given(sink, Layout.V3_UPSERT);
    Job job = upsertAndExpire();

    assertGoesOn(job);
    assertThat(table(T).currentSnapshot().summary()).containsKey("added-equality-deletes");
    assertThat(job.restarts()).isZero();
  }

  @StockSinks
  void stockFormatV3AfterExpiry(SinkKind sink) {
    given(sink, Layout.V3_UPSERT);
    Job job = upsertAndExpire();
    write();
    job.checkpoint();

    assertCrashLoop(job, "Cannot determine history");
  }

  private Job upsertAndExpire() {
    Job job = start();
    commit(job);
    commit(job);
    Maintenance.expire(table(T));
    assertThat(Tables.snapshots(table(T))).hasSize(1);
    return job;
  }

  @BothSinks
  void metadataCleanupCommitsOnce(SinkKind sink) {
    given(sink, Layout.V2_UPSERT_PARTITIONED);
    assertGoesOn(restoreAfterMetadataCleanup());
  }

  @StockSinks
  void stockMetadataCleanup(SinkKind sink) {
    given(sink);
    assertCrashLoop(restoreAfterMetadataCleanup(), NotFoundException.class.getName());
  }

  private Job restoreAfterMetadataCleanup() {
    String checkpoint = dieIn(start(), Fault.lostRequest());
    assertThat(Maintenance.deleteOrphans(table(T), "metadata")).isNotEmpty();
    return restore(checkpoint);
  }

  @BothSinks
  void metadataCleanupBetweenTwoAttemptsCommitsOnce(SinkKind sink) {
    given(sink);
    Job job = start();
    Fault missed = faults.inject(Fault.lostRequest().thenDown());
    write();
    job.checkpoint();
    missed.awaitFired();
    assertThat(Maintenance.deleteOrphans(table(T), "metadata")).isNotEmpty();
    faults.heal();

    assertGoesOn(job);
    assertThat(job.restarts()).isZero();
  }

  @BothSinks
  void dataCleanupIsRefusedNamingTheFiles(SinkKind sink) {
    given(sink);
    String checkpoint = dieIn(start(), Fault.lostRequest());
    List<String> deleted = Maintenance.deleteOrphans(table(T), "data");

    assertThat(deleted).isNotEmpty();
    assertThat(refusedRestore(spec, checkpoint).text()).contains(T.toString()).contains(deleted);
  }

  @BothSinks
  void dataCleanupDuringAnOutageIsRefusedNamingTheFiles(SinkKind sink) {
    given(sink);
    Job job = start();
    write();
    HeldCheckpoint held = job.holdCheckpoint();
    Fault down = faults.inject(Fault.down());
    held.complete();
    down.awaitFired();
    List<String> deleted = Maintenance.deleteOrphans(table(T), "data");

    assertThat(refusedWhen(job, faults::heal).text()).contains(deleted);
  }

  @BothSinks
  void dataCleanupAfterAMissedNotificationIsRefusedNamingTheFiles(SinkKind sink) {
    given(sink);
    Job job = start();
    write();
    job.checkpointUnnotified();
    List<String> deleted = Maintenance.deleteOrphans(table(T), "data");

    assertThat(refusedCommit(job).refusal().text()).contains(deleted);
  }

  @StockSinks
  void stockDataCleanup(SinkKind sink) {
    given(sink);
    String checkpoint = dieIn(start(), Fault.lostRequest());
    Maintenance.deleteOrphans(table(T), "data");
    Job job = restore(checkpoint);
    finish(job);

    assertThat(job.lastFailure()).isEmpty();
    assertThatThrownBy(() -> Tables.rows(table(T))).hasStackTraceContaining("No such file");
  }

  @BothSinks
  void snapshotAndReceiptBothGoneIsRefused(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    String savepoint = job.stopWithSavepoint();
    expireOurSnapshots(T);
    table(T).updateProperties().remove(receiptKey(T)).commit();

    Refusal refusal = refusedOnceWritten(savepoint).refusal();
    assertGoesOn(restore(refusal.acceptRewind(spec), savepoint));
  }
}
