package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.HeldCheckpoint;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Maintenance;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** A pending commit can never be made, and the operator gives it up. */
class AbandonIT extends Scenario {
  @EveryFormat
  void commitWhoseFilesAreGoneCanBeAbandoned(SinkKind sink, Layout layout) {
    given(sink, layout);
    Job job = start();
    commit(job);
    input.giveUp(T, input.write(T));
    String checkpoint = leavePending(job);
    List<String> deleted = Maintenance.deleteOrphans(table(T), "data");

    JobSpec consenting = refusedRestore(spec, checkpoint).abandonPending(spec);
    try (Logs logs = Logs.capture()) {
      assertGoesOn(restore(consenting, checkpoint));
      assertThat(logs.messages())
          .anySatisfy(
              line -> assertThat(line).contains(T.table(), ROWS + " rows").contains(deleted));
    }
  }

  @BothSinks
  void abandoningKeepsTheCommitsBeforeAndAfter(SinkKind sink) throws IOException {
    given(sink);
    Job job = start();
    input.write(T);
    job.checkpointUnnotified();
    List<Path> intact = dataFiles();
    input.giveUp(T, input.write(T));
    job.checkpointUnnotified();
    Path lost = dataFiles().stream().filter(file -> !intact.contains(file)).findAny().orElseThrow();
    input.write(T);
    String checkpoint = leavePending(job);
    Files.delete(lost);

    Refusal refusal = refusedRestore(spec, checkpoint);
    assertThat(refusal.text()).contains(lost.toString());
    assertGoesOn(restore(refusal.abandonPending(spec), checkpoint));
  }

  @BothSinks
  void tokenActsOnEveryRestoreThatStillHoldsTheCommit(SinkKind sink) {
    given(sink);
    Job job = start();
    input.giveUp(T, input.write(T));
    String checkpoint = leavePending(job);
    Maintenance.deleteOrphans(table(T), "data");

    Job restored = restore(refusedRestore(spec, checkpoint).abandonPending(spec), checkpoint);
    restored.awaitRunning();
    restored.failover();
    assertGoesOn(restored);
  }

  @BothSinks
  void tokenLeftInTheConfigurationGivesUpNothingElse(SinkKind sink) {
    given(sink);
    Job first = start();
    input.giveUp(T, input.write(T));
    String checkpoint = leavePending(first);
    Maintenance.deleteOrphans(table(T), "data");
    spec = refusedRestore(spec, checkpoint).abandonPending(spec);

    Job second = restore(checkpoint);
    write();
    Job third = restore(leavePending(second));
    awaitCommit(third, T);
    assertTables();

    write();
    String last = leavePending(third);
    List<String> deleted = Maintenance.deleteOrphans(table(T), "data");
    assertThat(refusedRestore(spec, last).text()).contains(deleted);
  }

  @Test
  void oneTokenAbandonsTheLostCommitsOfSeveralTablesAndNoOthers() {
    given(SinkKind.LINEAGE_DYNAMIC, Layout.V2_APPEND, T, U, V);
    Job job = start();
    commit(job);
    input.giveUp(T, input.write(T));
    input.write(U);
    input.write(V);
    String checkpoint = leavePending(job);
    Maintenance.deleteOrphans(table(T), "data");
    replace(U);

    Refusal refusal = refusedRestore(spec, checkpoint);
    assertThat(refusal.text()).contains(T.toString(), U.toString()).doesNotContain(V.toString());
    assertGoesOn(restore(refusal.abandonPending(spec), checkpoint));
  }

  @EveryFormat
  void newTableWithTheOldNameIsRefusedUntilAbandoned(SinkKind sink, Layout layout) {
    given(sink, layout);
    String checkpoint = replaceWithACommitPending();

    Refusal refusal = refusedRestore(spec, checkpoint);
    assertThat(refusal.text()).contains(T.toString());
    assertGoesOn(restore(refusal.abandonPending(spec), checkpoint));
  }

  @StockSinks
  void stockNewTableWithTheOldName(SinkKind sink) {
    given(sink);
    finish(restore(replaceWithACommitPending()));

    assertThat(Tables.rows(table(T))).containsAll(input.written(T).subList(ROWS, 2 * ROWS));
  }

  private String replaceWithACommitPending() {
    Job job = start();
    commit(job);
    write();
    String checkpoint = leavePending(job);
    replace(T);
    return checkpoint;
  }

  @BothSinks
  void tableReplacedUnderARunningJobIsRefusedUntilAbandoned(SinkKind sink) {
    given(sink);
    Stopped stopped = refusedAfter(() -> replace(T));

    assertGoesOn(restore(stopped.refusal().abandonPending(spec), stopped.checkpoint()));
  }

  @BothSinks
  void tableDroppedUnderARunningJobIsRefusedUntilAbandoned(SinkKind sink) {
    given(sink);
    Stopped stopped = refusedAfter(() -> drop(T));

    // The dynamic sink creates its tables; the other cannot be built without one.
    if (!sink.dynamic()) {
      warehouse.createTable(T.table());
    }
    assertGoesOn(restore(stopped.refusal().abandonPending(spec), stopped.checkpoint()));
  }

  /** The change comes between the writers' flush and the commit. */
  private Stopped refusedAfter(Runnable change) {
    Job job = start();
    commit(job);
    write();
    HeldCheckpoint held = job.holdCheckpoint();
    change.run();
    return refusedCommit(job, held::complete);
  }

  @BothSinks
  void tableReplacedWithNothingPendingStartsAnew(SinkKind sink) {
    given(sink);
    Job job = start();
    commit(job);
    String savepoint = job.stopWithSavepoint();
    replace(T);

    assertGoesOn(restore(savepoint));
  }

  private String leavePending(Job job) {
    String checkpoint = job.checkpointUnnotified();
    job.cancel();
    return checkpoint;
  }

  /** Leaves the files in place, so that only the table's identity tells the two apart. */
  private void drop(Branch branch) {
    warehouse.catalog().dropTable(TableIdentifier.parse(branch.table()), false);
    input.giveUp(branch, input.written(branch));
  }

  private void replace(Branch branch) {
    drop(branch);
    layout.create(warehouse, branch.table());
  }

  private List<Path> dataFiles() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(table(T).location(), "data"))) {
      return files.toList();
    }
  }
}
