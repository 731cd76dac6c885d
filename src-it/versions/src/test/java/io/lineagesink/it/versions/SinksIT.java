package io.lineagesink.it.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Both sinks, in each way that a job can take checkpoints or do without. */
@Tag(VersionCase.EVERY_VERSION)
class SinksIT extends VersionCase {
  private static final String TABLE = "db.t";

  private Table table;
  private JobSpec spec;

  private void given(SinkKind sink) {
    table = warehouse.createTable(TABLE);
    // A missing method must end the job, and not restart it for ever.
    spec =
        new JobSpec(sink, warehouse, feed, dir).table(TABLE).flink("restart-strategy.type", "none");
    feed.add(TABLE, 100);
  }

  @ParameterizedTest
  @EnumSource(names = {"LINEAGE", "LINEAGE_DYNAMIC"})
  void restoreAfterLostResponseCommitsOnce(SinkKind sink) {
    given(sink);
    String checkpoint = checkpointAndDie(start(spec), Fault.lostResponse());
    assertThat(Tables.recordCount(table)).isEqualTo(100);

    feed.add(TABLE, 100);
    feed.end();
    assertFinishesWithEveryRow(restore(spec, checkpoint));
  }

  @ParameterizedTest
  @EnumSource(names = {"LINEAGE", "LINEAGE_DYNAMIC"})
  void checkpointsThatTheProgramSwitchesOnAreCommitted(SinkKind sink) {
    given(sink);
    Job job =
        start(
            spec.withoutCheckpoints()
                .upstream(
                    events -> {
                      events.getExecutionEnvironment().enableCheckpointing(100);
                      return events;
                    }));

    job.await("the running job commits", () -> Tables.recordCount(table) >= 100);
    Tables.assertHolds(table, feed.appended(TABLE));
  }

  @ParameterizedTest
  @EnumSource(names = {"LINEAGE", "LINEAGE_DYNAMIC"})
  void boundedJobWithoutCheckpointsCommitsAtItsEnd(SinkKind sink) {
    given(sink);
    feed.end();
    assertFinishesWithEveryRow(start(spec.bounded().withoutCheckpoints()));
  }

  /** The spec sets an interval, which stays in the job's configuration although it is ignored. */
  @ParameterizedTest
  @EnumSource(names = {"LINEAGE", "LINEAGE_DYNAMIC"})
  void automaticBatchJobWithACheckpointIntervalCommitsAtItsEnd(SinkKind sink) {
    given(sink);
    feed.end();
    Job job = start(spec.bounded().flink("execution.runtime-mode", "AUTOMATIC"));

    assertFinishesWithEveryRow(job);
    assertThat(job.graph().getJobType()).isEqualTo(JobType.BATCH);
  }

  @ParameterizedTest
  @EnumSource(names = {"LINEAGE", "LINEAGE_DYNAMIC"})
  void upsertsGoInBatchesFromAChainedRouter(SinkKind sink) {
    given(sink);
    feed.addKeys(TABLE, "main", 50, 100);
    feed.end();
    Job job = start(spec.upsert(true));

    job.awaitFinished();
    Tables.assertHolds(table, feed.upserted(TABLE, "main"));
    assertThat(job.graph().getAllVertices().values())
        .anyMatch(vertex -> vertex.getName().matches(".*gate.*(Router|generator).*"));
  }

  private void assertFinishesWithEveryRow(Job job) {
    job.awaitFinished();
    Tables.assertHolds(table, feed.appended(TABLE));
  }
}
