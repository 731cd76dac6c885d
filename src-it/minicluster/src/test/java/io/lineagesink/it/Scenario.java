package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobCase;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Maintenance;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;

/** The steps that the failure tests are told in. Each test has a warehouse of its own. */
abstract class Scenario extends JobCase {
  static final Branch T = Branch.main("db.t");
  static final Branch U = Branch.main("db.u");
  static final Branch V = Branch.main("db.v");
  static final int ROWS = Input.ROWS;

  // Set by given().
  Input input;
  JobSpec spec;
  Layout layout;
  List<Branch> branches;

  void given(SinkKind sink) {
    given(sink, Layout.V2_APPEND);
  }

  void given(SinkKind sink, Layout layout) {
    given(sink, layout, T);
  }

  /** Creates the tables, and describes a job that writes these branches. */
  void given(SinkKind sink, Layout layout, Branch... written) {
    this.layout = layout;
    branches = List.of(written);
    branches.stream().map(Branch::table).distinct().forEach(name -> layout.create(warehouse, name));
    input = new Input(layout.upsert);
    spec =
        new JobSpec(sink, warehouse, input.feed(), dir)
            .upsert(layout.upsert)
            .set("lineage.commit.backoff.initial", "10 ms")
            .set("lineage.commit.backoff.max", "100 ms");
    for (Branch branch : branches) {
      spec = spec.table(branch.table(), branch.name());
    }
  }

  /** A job whose committer soon gives up on a catalog that is down, and restarts. */
  JobSpec impatient() {
    return spec.set("lineage.commit.timeout", "1 s");
  }

  Job start() {
    return start(spec);
  }

  Job restore(String path) {
    return restore(spec, path);
  }

  Table table(Branch branch) {
    return warehouse.table(branch.table());
  }

  /** Feeds a batch to every branch. */
  void write() {
    branches.forEach(input::write);
  }

  /** Feeds a batch to every branch and sees it committed. Returns the checkpoint. */
  String commit(Job job) {
    write();
    String checkpoint = job.checkpoint();
    branches.forEach(branch -> awaitCommit(job, branch));
    settle(job, branches);
    return checkpoint;
  }

  /** Feeds a batch to one branch and sees it committed. Returns its rows. */
  List<TableRow> commit(Job job, Branch branch) {
    List<TableRow> rows = input.write(branch);
    job.checkpoint();
    awaitCommit(job, branch);
    settle(job, List.of(branch));
    return rows;
  }

  /** Waits until the branch has the last row that was fed to it. */
  void awaitCommit(Job job, Branch branch) {
    List<TableRow> written = input.written(branch);
    TableRow last = written.get(written.size() - 1);
    Table table = table(branch);
    Set<String> read = new HashSet<>();
    job.await(
        "a commit to " + branch,
        () -> read.add(Tables.version(table)) && Tables.rows(table, branch.name()).contains(last));
  }

  /** Waits until the sink is at rest, and has a checkpoint in which those commits are done. */
  private static void settle(Job job, List<Branch> committed) {
    committed.forEach(branch -> job.awaitSettled(branch.table()));
    job.checkpoint();
  }

  /**
   * Feeds a batch whose commit meets the fault, and ends the job before it can learn the outcome.
   * Returns the checkpoint, in which that commit is pending.
   */
  String dieIn(Job job, Fault fault) {
    write();
    return checkpointAndDie(job, fault);
  }

  /** Feeds a last batch, and stops the job once all is committed. Returns the savepoint. */
  String finish(Job job) {
    write();
    return job.stopWithSavepoint();
  }

  /** The right result: the job goes on, every row is there once, and every snapshot is sound. */
  void assertGoesOn(Job job) {
    finish(job);
    assertTables();
  }

  void assertTables() {
    for (Branch branch : branches) {
      Tables.assertHolds(table(branch), branch.name(), input.expected(branch));
    }
  }

  /** For a sink that gets it wrong. */
  void assertDamage(int duplicates, int lost) {
    List<TableRow> rows = Tables.rows(table(T));
    assertThat(
            Map.of(
                "duplicates", Tables.minus(rows, input.expected(T)).size(),
                "lost", Tables.minus(input.expected(T), rows).size()))
        .isEqualTo(Map.of("duplicates", duplicates, "lost", lost));
  }

  /** For a sink that cannot get past an error. */
  void assertCrashLoop(Job job, String error) {
    job.awaitRestarts(job.restarts() + 3);
    assertThat(job.lastFailure()).contains(error);
  }

  /** Restores the job, which must refuse: fail without a restart, and touch no table. */
  Refusal refusedRestore(JobSpec job, String path) {
    Map<String, String> before = versions();
    return awaitRefusal(restore(job, path), before);
  }

  Refusal refusedWhen(Job job, Runnable cause) {
    Map<String, String> before = versions();
    cause.run();
    return awaitRefusal(job, before);
  }

  Refusal awaitRefusal(Job job, Map<String, String> before) {
    job.await(
        "it fails",
        () ->
            job.status().isGloballyTerminalState()
                || job.restarts() > 0
                || !versions().equals(before));
    assertThat(versions()).as("the tables of a job that must refuse").isEqualTo(before);
    assertThat(job.restarts()).as("restarts after %s", job.lastFailure()).isZero();
    return Refusal.in(job.awaitFailure());
  }

  /** A running job's refusal, and the checkpoint from which it can go on. */
  record Stopped(Refusal refusal, String checkpoint) {}

  /** Checkpoints what has been fed, which the job must refuse to commit. */
  Stopped refusedCommit(Job job) {
    return refusedCommit(job, job::checkpoint);
  }

  Stopped refusedCommit(Job job, Supplier<String> completeCheckpoint) {
    Map<String, String> before = versions();
    String checkpoint = completeCheckpoint.get();
    return new Stopped(awaitRefusal(job, before), checkpoint);
  }

  /** Restores a job with nothing pending, which goes on until it has a batch to commit. */
  Stopped refusedOnceWritten(String savepoint) {
    Job job = restore(savepoint);
    job.checkpoint();
    write();
    // The dynamic sink makes a missing branch when a row comes for it, which commits no file.
    job.awaitCaughtUp();
    return refusedCommit(job);
  }

  /** The current metadata file of every table. */
  Map<String, String> versions() {
    return warehouse.catalog().listTables(Namespace.of("db")).stream()
        .map(Object::toString)
        .collect(Collectors.toMap(name -> name, name -> Tables.version(warehouse.table(name))));
  }

  void otherWriterCommits(Branch main) {
    List<TableRow> rows = List.of(new TableRow(-1, UUID.randomUUID().toString()));
    Maintenance.append(table(main), rows);
    input.alsoExpect(main, rows);
  }

  /** Another writer commits, and every snapshot of the sink is expired. */
  void expireOurSnapshots(Branch main) {
    otherWriterCommits(main);
    Maintenance.expire(table(main));
    assertThat(Tables.snapshots(table(main)))
        .singleElement()
        .satisfies(snapshot -> assertThat(snapshot.summary()).doesNotContainKey("flink.job-id"));
  }

  /** The key of the table's only receipt. */
  String receiptKey(Branch branch) {
    List<String> keys =
        table(branch).properties().keySet().stream()
            .filter(key -> key.startsWith("lineage.receipt."))
            .toList();
    assertThat(keys).hasSize(1);
    return keys.get(0);
  }

  long snapshotId(Branch branch) {
    return table(branch).snapshot(branch.name()).snapshotId();
  }

  /** The epoch of the branch's newest commit. */
  int epoch(Branch branch) {
    return Integer.parseInt(table(branch).snapshot(branch.name()).summary().get("lineage.epoch"));
  }
}
