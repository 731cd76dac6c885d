package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.TableRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A job is restored from state that is older than its last commits. */
class RewindIT extends Scenario {
  /** The rows that were committed after the savepoint, which a restored job reads again. */
  private final Map<Branch, List<TableRow>> replayed = new HashMap<>();

  @EveryLayout
  void rewindIsRefusedAndTheExactWayWorks(SinkKind sink, Layout layout) {
    given(sink, layout);
    String savepoint = outdatedSavepoint();

    Refusal refusal = refusedRestore(spec, savepoint);
    assertThat(refusal.text()).contains(T.toString());
    refusal.takeExactWay(warehouse);
    assertGoesOn(restore(savepoint));
  }

  @EveryFormat
  void rewindIsRefusedAndAcceptingRepeatsWorks(SinkKind sink, Layout layout) {
    given(sink, layout);
    String savepoint = outdatedSavepoint();

    JobSpec consenting = refusedRestore(spec, savepoint).acceptRewind(spec);
    replayed.forEach(input::alsoExpect);
    assertGoesOn(restore(consenting, savepoint));
  }

  @UpsertLayouts
  void acceptedRewindOfUpsertsLeavesOneRowPerKey(SinkKind sink, Layout layout) {
    given(sink, layout);
    String savepoint = outdatedSavepoint();

    assertGoesOn(restore(refusedRestore(spec, savepoint).acceptRewind(spec), savepoint));
  }

  @StockSinks
  void stockRewind(SinkKind sink) {
    given(sink);
    Job job = restore(outdatedSavepoint());
    finish(job);

    assertDamage(2 * ROWS, 0);
    assertThat(job.lastFailure()).isEmpty();
  }

  /** A limit of the guarantee: that savepoint holds no lineage. */
  @BothSinks
  void rewindToASavepointOfTheStockSinkIsNotDetected(SinkKind sink) {
    given(sink);
    String stock =
        finish(start(spec.sink(sink.dynamic() ? SinkKind.STOCK_DYNAMIC : SinkKind.STOCK)));
    finish(restore(stock));
    finish(restore(stock));

    assertDamage(ROWS, 0);
  }

  @BothSinks
  void rewindToARetainedCheckpointIsRefused(SinkKind sink) {
    given(sink);
    Job job = start();
    String older = commit(job);
    commit(job);
    job.cancel();

    refusedRestore(spec, older).takeExactWay(warehouse);
    assertGoesOn(restore(older));
  }

  @BothSinks
  void rewindAfterExpiryIsRefusedWithoutAnExactWay(SinkKind sink) {
    given(sink);
    String savepoint = outdatedSavepoint();
    expireOurSnapshots(T);

    Refusal refusal = refusedRestore(spec, savepoint);
    assertThat(refusal.offersExactWay()).as(refusal.text()).isFalse();
    replayed.forEach(input::alsoExpect);
    assertGoesOn(restore(refusal.acceptRewind(spec), savepoint));
  }

  @BothSinks
  void usedTokenDoesNotAcceptASecondRewind(SinkKind sink) {
    given(sink);
    String savepoint = outdatedSavepoint();
    Refusal first = refusedRestore(spec, savepoint);
    JobSpec consenting = first.acceptRewind(spec);
    String latest = finish(restore(consenting, savepoint));
    replayed.forEach(input::alsoExpect);

    Refusal second = refusedRestore(consenting, savepoint);
    assertThat(second.token(Refusal.ACCEPT_REWIND))
        .isNotEqualTo(first.token(Refusal.ACCEPT_REWIND));
    assertGoesOn(restore(consenting, latest));
    assertThat(epoch(T)).isOne();
  }

  @BothSinks
  void alwaysAcceptsARewindAndIsIdleWithoutOne(SinkKind sink) {
    given(sink);
    spec = spec.set(Refusal.ACCEPT_REWIND, "always");
    String savepoint = outdatedSavepoint();
    assertThat(epoch(T)).isZero();

    String latest = finish(restore(savepoint));
    replayed.forEach(input::alsoExpect);
    assertGoesOn(restore(latest));
    assertThat(epoch(T)).isOne();
  }

  @Test
  void oneRefusalGivesTheExactWayForEveryTable() {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V2_APPEND, T, U, V);
    String savepoint = outdatedSavepoint();

    Refusal refusal = refusedRestore(spec, savepoint);
    assertThat(refusal.text()).contains(T.toString(), U.toString(), V.toString());
    refusal.takeExactWay(warehouse);
    assertGoesOn(restore(savepoint));
  }

  @Test
  void oneTokenAcceptsTheRewindOfEveryTable() {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V2_APPEND, T, U, V);
    String savepoint = outdatedSavepoint();

    JobSpec consenting = refusedRestore(spec, savepoint).acceptRewind(spec);
    replayed.forEach(input::alsoExpect);
    assertGoesOn(restore(consenting, savepoint));
  }

  @Test
  void rewindOfOneTableHoldsBackTheCommitsToOthers() {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V2_APPEND, T, U);
    Job job = start();
    commit(job);
    input.write(U);
    String savepoint = job.savepoint();
    Fault down = faults.inject(Fault.lostRequest().on(U.table()).thenDown());
    input.write(T);
    job.checkpoint();
    awaitCommit(job, T);
    down.awaitFired();
    job.cancel();
    faults.heal();

    Refusal refusal = refusedRestore(spec, savepoint);
    assertThat(refusal.text()).contains(T.toString()).doesNotContain(U.toString());
    refusal.takeExactWay(warehouse);
    assertGoesOn(restore(savepoint));
  }

  @Test
  void eachSinkOfAJobNeedsItsOwnToken() {
    given(SinkKind.LINEAGE, Layout.V2_APPEND, T, U);
    String savepoint = outdatedSavepoint();

    Refusal first = refusedRestore(spec, savepoint);
    Refusal second = refusedRestore(first.acceptRewind(spec), savepoint);
    String both = first.token(Refusal.ACCEPT_REWIND) + "," + second.token(Refusal.ACCEPT_REWIND);
    replayed.forEach(input::alsoExpect);
    assertGoesOn(restore(spec.set(Refusal.ACCEPT_REWIND, both), savepoint));
  }

  @BothSinks
  void rewindOfATableFirstWrittenAfterTheSavepointIsRefused(SinkKind sink) {
    given(sink);
    otherWriterCommits(T);
    Job job = start();
    String savepoint = job.savepoint();
    commit(job);
    job.cancel();

    // The dynamic sink's state knows nothing of the table, so it gets as far as its next commit.
    Refusal refusal =
        sink.dynamic()
            ? refusedCommit(restore(savepoint)).refusal()
            : refusedRestore(spec, savepoint);
    refusal.takeExactWay(warehouse);
    assertGoesOn(restore(savepoint));
  }

  /** A savepoint with a commit pending, after which the job commits two more batches. */
  private String outdatedSavepoint() {
    Job job = start();
    write();
    String savepoint = job.savepoint();
    commit(job);
    finish(job);
    for (Branch branch : branches) {
      replayed.put(branch, input.written(branch).subList(ROWS, 3 * ROWS));
    }
    return savepoint;
  }
}
