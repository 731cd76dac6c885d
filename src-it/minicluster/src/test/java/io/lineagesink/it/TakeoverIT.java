package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.TableRow;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A job takes a lineage over, with consent, while an older job still runs. */
class TakeoverIT extends Scenario {
  private static final String ALWAYS = "always";

  private String savepoint;

  @BothSinks
  void takeoverStopsTheOlderJobsForGood(SinkKind sink) {
    given(sink);
    assertThreeGenerations();
  }

  @Test
  void takeoverOfSeveralTablesStopsTheOlderJobsForGood() {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V1_APPEND_PARTITIONED, T, U);
    assertThreeGenerations();
  }

  private void assertThreeGenerations() {
    Job first = startAndPassTheSavepoint();
    JobSpec secondSpec = refusedRestore(spec, savepoint).acceptRewind(spec);
    Job second = takeOver(secondSpec);
    commit(second);
    Stopped firstStopped = refusedCommit(first);

    Job third = takeOver(refusedRestore(secondSpec, savepoint).acceptRewind(spec));
    commit(third);
    Stopped secondStopped = refusedCommit(second);

    refusedRestore(spec, firstStopped.checkpoint());
    refusedRestore(secondSpec, secondStopped.checkpoint());
    assertGoesOn(third);
    assertThat(branches).map(this::epoch).containsOnly(2);
  }

  @BothSinks
  void jobThatWasTakenOverStaysStoppedUnderAlways(SinkKind sink) {
    given(sink);
    spec = spec.set(Refusal.ACCEPT_REWIND, ALWAYS);
    Job first = startAndPassTheSavepoint();
    Job second = takeOver(spec);
    commit(second);

    Map<String, String> before = versions();
    String checkpoint = first.checkpoint();
    Refusal.in(first.awaitFailure());
    assertThat(first.restarts()).as("restarts to let the restore check see it").isLessThan(2);
    assertThat(versions()).isEqualTo(before);
    refusedRestore(spec, checkpoint);
    assertGoesOn(second);
  }

  @BothSinks
  void fenceOutlivesSnapshotExpiry(SinkKind sink) {
    given(sink, Layout.V3_APPEND_PARTITIONED);
    Job first = startAndPassTheSavepoint();
    Job second = takeOver(refusedRestore(spec, savepoint).acceptRewind(spec));
    commit(second);
    expireOurSnapshots(T);

    refusedCommit(first);
    assertGoesOn(second);
  }

  @BothSinks
  void olderJobMayCommitUntilTheTakeoverDoes(SinkKind sink) {
    given(sink);
    Job first = startAndPassTheSavepoint();
    Job second = takeOver(refusedRestore(spec, savepoint).acceptRewind(spec));
    second.awaitRunning();
    input.alsoExpect(T, commit(first, T));

    commit(second);
    refusedCommit(first);
    assertGoesOn(second);
  }

  @BothSinks
  void takeoverCommitsNothingBeforeACheckpointHoldsItsEpoch(SinkKind sink) {
    given(sink);
    Job first = startAndPassTheSavepoint();
    Job second = takeOver(refusedRestore(spec, savepoint).acceptRewind(spec));
    input.alsoExpect(T, commit(second, T));
    Stopped stopped = refusedCommit(first);
    second.cancel();

    // The first job takes the lineage back, with its refused commit still pending.
    Map<String, String> before = versions();
    Job third = restore(stopped.refusal().acceptRewind(spec), stopped.checkpoint());
    third.savepoint();
    third.failover();
    third.awaitRunning();
    assertThat(versions()).isEqualTo(before);
    assertGoesOn(third);
  }

  @BothSinks
  void takeoverWhoseResponseIsLostAndExpiredCommitsOnce(SinkKind sink) {
    given(sink);
    startAndPassTheSavepoint().cancel();
    JobSpec consenting = refusedRestore(spec, savepoint).acceptRewind(spec);
    String checkpoint = dieIn(takeOver(consenting), Fault.lostResponse());
    expireOurSnapshots(T);

    assertGoesOn(restore(consenting.parallelism(3), checkpoint));
    assertThat(epoch(T)).isOne();
  }

  @BothSinks
  void takeoverWithoutCheckpointsIsRefused(SinkKind sink) {
    given(sink);
    startAndPassTheSavepoint().cancel();
    JobSpec consenting = refusedRestore(spec, savepoint).acceptRewind(spec);

    assertThat(refusedRestore(consenting.withoutCheckpoints(), savepoint).text())
        .containsIgnoringCase("checkpoint");
  }

  private Job startAndPassTheSavepoint() {
    Job job = start();
    write();
    savepoint = job.savepoint();
    commit(job);
    return job;
  }

  /** Restores the savepoint, so that all that was committed since then is repeated. */
  private Job takeOver(JobSpec consenting) {
    for (Branch branch : branches) {
      List<TableRow> written = input.written(branch);
      input.alsoExpect(branch, written.subList(ROWS, written.size()));
    }
    return restore(consenting, savepoint);
  }
}
