package io.lineagesink.services.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Maintenance;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;

/** The stock sinks do the damage, and the tool has only the table to go by. */
class StockDamageIT extends Incident {
  private Job restoreAheadOfALateCommit(JobSpec spec, Job first) {
    Fault late = Fault.lateLanding();
    Job second = restore(spec, checkpointAndDie(first, late));
    second.await("the late commit lands", late::landed);
    second.await("the job commits the same again", () -> Tables.snapshots(table).size() >= 3);
    return second;
  }

  @Test
  void lateLandingIsRepairedBesideTheRunningJob() {
    JobSpec spec = spec(SinkKind.STOCK);
    Job first = start(spec);
    commit(first);
    feed.add(TABLE, ROWS);
    Job job = restoreAheadOfALateCommit(spec, first);
    List<Snapshot> snapshots = Tables.snapshots(table);
    assertThat(Tables.minus(Tables.rows(table), feed.appended(TABLE))).hasSize(ROWS);

    assertThat(tool("audit", 1))
        .containsPattern("listed-twice +\\d+ +100 ")
        .contains(
            snapshots.get(1).snapshotId() + ", and again by " + snapshots.get(2).snapshotId());
    CompletableFuture<String> repair =
        CompletableFuture.supplyAsync(() -> tool("repair --apply", 0));
    for (int i = 0; i < 20 && !repair.isDone(); i++) {
      commit(job);
    }
    assertThat(repair.join()).contains("Done", "100 rows");

    commit(job);
    job.stopWithSavepoint();
    assertThat(job.restarts()).isZero();
    Maintenance.expire(table);
    Tables.assertHolds(table, feed.appended(TABLE));
  }

  @Test
  void aRepeatedUpsertIsRepairedWithItsDeleteFiles() {
    JobSpec spec = spec(SinkKind.STOCK).upsert(true);
    Job first = start(spec);
    commit(first);
    // Some keys are in the table, and some come twice in this checkpoint.
    feed.addKeys(TABLE, "main", 50, ROWS);
    feed.addKeys(TABLE, "main", 140, 10);
    Job job = restoreAheadOfALateCommit(spec, first);
    feed.addKeys(TABLE, "main", 100, ROWS);
    job.stopWithSavepoint();

    assertThat(tool("repair --apply", 0))
        .contains("data files", "equality delete files", "position delete files", "Done");

    Maintenance.expire(table);
    Tables.assertHolds(table, feed.upserted(TABLE, "main"));
  }

  @Test
  void expiredEvidenceIsRepaired() {
    JobSpec spec = spec(SinkKind.STOCK_DYNAMIC);
    Job first = start(spec);
    commit(first);
    feed.add(TABLE, ROWS);
    String checkpoint = checkpointAndDie(first, Fault.lostResponse());
    TableRow foreign = new TableRow(-1, "another writer's");
    Maintenance.append(table, List.of(foreign));
    Maintenance.expire(table);
    restore(spec, checkpoint).stopWithSavepoint();
    List<TableRow> expected = new ArrayList<>(feed.appended(TABLE));
    expected.add(foreign);
    assertThat(Tables.minus(Tables.rows(table), expected)).hasSize(ROWS);

    assertThat(tool("repair --apply", 0)).contains("Done", "100 rows");

    Maintenance.expire(table);
    Tables.assertHolds(table, expected);
  }

  @Test
  void aFalseConflictShowsAsAnUnreadableSnapshot() {
    Job job = start(spec(SinkKind.STOCK_DYNAMIC));
    commit(job);
    Fault conflict = warehouse.faults().inject(Fault.falseConflict());
    feed.add(TABLE, ROWS);
    job.checkpoint();
    conflict.awaitFired();
    job.stopWithSavepoint();
    table.refresh();

    assertThat(tool("audit", 1))
        .contains(
            table.currentSnapshot().snapshotId() + " (current): its manifest list is missing");
  }

  @Test
  void dataCleanupShowsAsMissingFiles() {
    JobSpec spec = spec(SinkKind.STOCK);
    feed.add(TABLE, ROWS);
    String checkpoint = checkpointAndDie(start(spec), Fault.lostRequest());
    List<String> deleted = Maintenance.deleteOrphans(table, "data");
    restore(spec, checkpoint).stopWithSavepoint();

    assertThat(tool("audit", 1)).containsPattern("missing-files +\\d+ +100 ").contains(deleted);
  }

  @Test
  void aRewindIsBeyondTheAuditButStandsOutInTheHistory() {
    JobSpec spec = spec(SinkKind.STOCK);
    Job first = start(spec);
    commit(first);
    String savepoint = first.savepoint();
    commit(first);
    commit(first);
    first.stopWithSavepoint();
    restore(spec, savepoint).stopWithSavepoint();
    assertThat(Tables.minus(Tables.rows(table), feed.appended(TABLE))).hasSize(2 * ROWS);

    assertThat(tool("audit", 0)).contains("clean", "rows replayed into new files are beyond");
    assertThat(tool("history", 0)).containsOnlyOnce("REPLAY");
  }
}
