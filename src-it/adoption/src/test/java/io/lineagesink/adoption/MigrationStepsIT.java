package io.lineagesink.adoption;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The steps of docs/migration.md that drop state: from {@code FlinkSink}, and back to stock. */
class MigrationStepsIT extends SideBySide {
  private static final String ALLOW_NON_RESTORED =
      "execution.state-recovery.ignore-unclaimed-state";

  @Test
  void fromFlinkSink() {
    createTable(TABLE);
    JobSpec old =
        job(events ->
                FlinkSink.forRowData(rows(events))
                    .tableLoader(warehouse.tableLoader(TABLE))
                    .uidPrefix("orders")
                    .append())
            .flink(NO_KRYO_COPIES, "true");

    switchOver(old, job(Maker.LINEAGE, Kind.SINGLE, sink -> sink.call("uidSuffix", "orders")));

    assertThat(ourSnapshots(TABLE)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void backToStockAndForthAgain(Kind kind) {
    createTable(TABLE);
    JobSpec ours = job(Maker.LINEAGE, kind, sink -> withUid(sink, kind, "orders"));
    String stockState =
        switchOver(ours, job(Maker.STOCK, kind, sink -> withUid(sink, kind, "orders")));

    feed.add(TABLE, 6);
    try (Job job = ours.restore(stockState)) {
      commit(job, TABLE);
    }
    assertOnce(TABLE);
    assertThat(ourSnapshots(TABLE))
        .map(snapshot -> snapshot.summary().get("lineage.id"))
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  /** Returns the second job's savepoint. */
  private String switchOver(JobSpec from, JobSpec to) {
    String state;
    try (Job job = from.start()) {
      feed.add(TABLE, 6);
      state = job.stopWithSavepoint();
    }
    assertOnce(TABLE);

    // The first sink's state could hold pending commits, so Flink must not drop it unasked.
    try (Job job = to.restore(state)) {
      assertThat(job.awaitFailure()).contains("Cannot map checkpoint/savepoint state for operator");
    }

    feed.add(TABLE, 6);
    try (Job job = to.flink(ALLOW_NON_RESTORED, "true").restore(state)) {
      String next = job.stopWithSavepoint();
      assertOnce(TABLE);
      return next;
    }
  }
}
