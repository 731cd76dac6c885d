package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.LineageSink;
import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** One table's trouble stays with that table. */
class TableTroubleIT extends Scenario {
  private static final String ON_FAILURE = "lineage.on-table-failure";

  /** A dynamic job that has committed twice to T and to U, and has nothing pending. */
  private Job startOnBoth(UnaryOperator<JobSpec> options) {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V2_APPEND, T, U);
    spec = options.apply(spec);
    Job job = start();
    commit(job);
    commit(job);
    return job;
  }

  @Test
  void idleTableThatDeniesAccessHoldsUpNoRestore() {
    String savepoint = startOnBoth(same -> same).stopWithSavepoint();
    Fault denied = faults.inject(Fault.forbidden().on(T.table()));

    Job job = restore(savepoint);
    commit(job, U);

    assertThat(denied.fired()).isPositive();
    faults.heal();
    assertGoesOn(job);
    assertThat(job.restarts()).isZero();
  }

  @Test
  void idleTableWhoseFilesAreArchivedHoldsUpNoRestore() throws IOException {
    Job job = startOnBoth(same -> same);
    Path location = Path.of(table(T).location());
    Files.move(location, dir.resolve("archive"));

    job.failover();
    commit(job, U);

    Files.move(dir.resolve("archive"), location);
    assertGoesOn(job);
    assertThat(job.restarts()).isOne();
  }

  @Test
  void idleTableThatIsRolledBackIsRefusedOnlyOnceItIsWritten() {
    Job job = startOnBoth(same -> same);
    table(T).manageSnapshots().rollbackTo(table(T).currentSnapshot().parentId()).commit();
    job.failover();
    commit(job, U);
    Tables.assertHolds(table(U), input.expected(U));
    input.write(T);

    job.checkpoint();

    assertThat(Refusal.in(job.awaitFailure()).text()).contains(T.toString(), "rolled back");
    assertThat(job.restarts()).isOne();
  }

  @Test
  void commitThatIsRejectedForGoodCanBeAbandonedWithoutAnyCommit() {
    String savepoint = startOnBoth(same -> same).stopWithSavepoint();
    faults.inject(Fault.commitsForbidden().on(T.table()));
    Job job = restore(spec.set("lineage.commit.timeout", "3 s"), savepoint);
    input.giveUp(T, input.write(T));
    String checkpoint = job.checkpoint();
    job.await("it offers a token", () -> job.lastFailure().contains(Refusal.ABANDON_PENDING));
    Refusal timeout = new Refusal(job.lastFailure());
    assertThat(timeout.text()).contains(T.toString(), "no access to " + T.table());
    job.cancel();

    Job corrected = restore(timeout.abandonPending(spec), checkpoint);
    commit(corrected, U);
    savepoint = corrected.stopWithSavepoint();

    assertThat(corrected.restarts()).isZero();
    faults.heal();
    assertGoesOn(restore(savepoint));
  }

  @Test
  void commitThatHangsDelaysNeitherCheckpointsNorOtherTables() {
    Job job = startOnBoth(same -> same);
    Fault hang = faults.inject(Fault.commitsHang().on(T.table()));

    for (int i = 0; i < 3; i++) {
      write();
      job.checkpoint();
      awaitCommit(job, U);
      hang.awaitFired();
    }

    assertThat(Tables.recordCount(table(T))).isEqualTo(2L * ROWS);
    faults.heal();
    assertGoesOn(job);
    assertThat(job.restarts()).isZero();
  }

  @Test
  void heldTableCatchesUpByItselfAndTheOthersGoOn() {
    Job job =
        startOnBoth(plain -> plain.set(ON_FAILURE, "hold").set("lineage.commit.timeout", "2 s"));
    faults.inject(Fault.commitsForbidden().on(T.table()));
    int restarts = job.restarts();
    write();
    job.checkpoint();
    job.await("the table is held", () -> job.lineageMetric("heldTargets") > 0);
    for (int i = 0; i < 6; i++) {
      write();
      job.checkpoint();
      awaitCommit(job, U);
    }

    faults.heal();
    job.awaitNothingPending();

    assertThat(job.lineageMetric("heldTargets")).isZero();
    assertThat(job.restarts()).isEqualTo(restarts);
    assertTables();
  }

  @BothSinks
  void boundedJobWithAHeldTableDoesNotFinishBeforeItsCommit(SinkKind sink) {
    given(sink);
    otherWriterCommits(T);
    faults.inject(Fault.commitsForbidden());
    write();
    input.feed().end();
    Job job = start(impatient().bounded().set(ON_FAILURE, "hold"));

    job.await("it fails", () -> job.lastFailure().contains("No table can be held any longer"));
    faults.heal();
    job.awaitFinished();

    assertTables();
  }

  @BothSinks
  void stopWithASavepointWaitsForASlowCommit(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    Fault hang = faults.inject(Fault.commitsHang());
    write();
    CompletableFuture<String> stopped =
        CompletableFuture.supplyAsync(job::stopWithSavepoint, work -> new Thread(work).start());
    hang.awaitFired();

    assertThat(job.status()).isEqualTo(JobStatus.RUNNING);
    faults.heal();
    stopped.join();

    assertTables();
  }

  @Test
  void droppedTableIsForgottenOnRequestAndTheOthersKeepTheirStamps() {
    String savepoint = startOnBoth(same -> same).stopWithSavepoint();
    warehouse.catalog().dropTable(TableIdentifier.parse(T.table()));
    Fault readsOfU = faults.inject(Fault.forbidden().on(U.table()));
    try (Logs logs = Logs.capture()) {
      Job job = restore(spec.set("lineage.forget-tables", "db.*"), savepoint);
      job.await(
          "it is forgotten",
          () -> logs.messages().stream().anyMatch(line -> line.contains("or replaced (1): " + T)));
      savepoint = job.stopWithSavepoint();
    }
    assertThat(readsOfU.fired()).isZero();
    faults.heal();
    Fault readsOfT = faults.inject(Fault.forbidden().on(T.table()));

    commit(restore(savepoint), U);

    assertThat(readsOfT.fired()).isZero();
    Tables.assertHolds(table(U), input.expected(U));
  }

  @Test
  void stateThatTheJobManagerCannotHoldNamesTheSetting() {
    given(SinkKind.LINEAGE);
    Schema wide =
        new Schema(
            IntStream.rangeClosed(1, 100)
                .mapToObj(id -> Types.NestedField.required(id, "c" + id, Types.BinaryType.get()))
                .toList());
    // With bounds of 1,000 random bytes, each file weighs as much in state as forty usual ones.
    warehouse
        .catalog()
        .createTable(
            TableIdentifier.parse(U.table()),
            wide,
            PartitionSpec.builderFor(wide).bucket("c1", 64).build(),
            Map.of(
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                "full",
                TableProperties.PARQUET_COMPRESSION,
                "uncompressed"));
    write();
    Job job =
        start(
            spec.without("execution.checkpointing.dir")
                .without("execution.checkpointing.externalized-checkpoint-retention")
                .customSink(
                    events ->
                        LineageSink.forRowData(
                                events.map(
                                    TableTroubleIT::wideRow,
                                    InternalTypeInfo.of(FlinkSchemaUtil.convert(wide))))
                            .tableLoader(warehouse.tableLoader(U.table()))
                            .append()));
    job.awaitCaughtUp();

    assertThatThrownBy(() -> job.triggerCheckpoint().join()).isNotNull();

    assertThat(Refusal.in(job.awaitFailure()).text())
        .contains("pending files", "Set execution.checkpointing.dir");
    assertThat(table(U).currentSnapshot()).isNull();
  }

  private static RowData wideRow(Event event) {
    Random random = new Random(event.id());
    GenericRowData row = new GenericRowData(100);
    for (int i = 0; i < row.getArity(); i++) {
      byte[] value = new byte[1000];
      random.nextBytes(value);
      row.setField(i, value);
    }
    return row;
  }
}
