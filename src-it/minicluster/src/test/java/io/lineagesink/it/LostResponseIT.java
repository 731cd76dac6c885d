package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;

/**
 * A commit lands and its answer is lost, as in apache/iceberg#16008. The stock sinks pass this too,
 * because a restored committable keeps its old JobID.
 */
class LostResponseIT extends Scenario {
  @BothSinks
  void lostResponseIsRecognisedWithoutARestart(SinkKind sink) {
    given(sink);
    Job job = start();
    Fault lost = faults.inject(Fault.lostResponse());
    commit(job);

    assertGoesOn(job);
    assertThat(lost.fired()).isOne();
    assertThat(job.restarts()).isZero();
  }

  @AllSinks
  void lostResponseThenFailoverCommitsOnce(SinkKind sink) {
    given(sink);
    Job job = start();
    Fault lost = faults.inject(Fault.lostResponse().thenDown());
    write();
    job.checkpoint();
    lost.awaitFired();
    job.failover();
    faults.heal();

    assertGoesOn(job);
  }

  @EveryLayout
  void lostResponseThenNewJobIdCommitsOnce(SinkKind sink, Layout layout) {
    given(sink, layout);
    loseResponseAndRestore(spec, spec);
  }

  @StockSinks
  void stockPassesLostResponseThenNewJobId(SinkKind sink) {
    given(sink);
    loseResponseAndRestore(spec, spec);
  }

  @AllSinks
  void lostResponseThenScaleUpCommitsOnce(SinkKind sink) {
    given(sink);
    loseResponseAndRestore(spec.parallelism(1), spec.parallelism(3));
  }

  @AllSinks
  void lostResponseThenScaleDownCommitsOnce(SinkKind sink) {
    given(sink);
    loseResponseAndRestore(spec.parallelism(3), spec.parallelism(1));
  }

  @AllSinks
  void lostResponsesAlongAChainOfThreeJobsCommitOnce(SinkKind sink) {
    given(sink);
    String first = dieIn(start(), Fault.lostResponse());
    String second = dieIn(restore(spec.parallelism(3), first), Fault.lostResponse());
    assertTables();

    assertGoesOn(restore(spec.parallelism(1), second));
  }

  private void loseResponseAndRestore(JobSpec before, JobSpec after) {
    Job first = start(before);
    commit(first);
    String checkpoint = dieIn(first, Fault.lostResponse());
    assertThat(Tables.recordCount(table(T))).as("rows that landed").isEqualTo(2 * input.stored());

    Job second = restore(after, checkpoint);
    assertGoesOn(second);
    assertThat(second.id()).isNotEqualTo(first.id());
    assertThat(second.restarts()).isZero();
  }
}
