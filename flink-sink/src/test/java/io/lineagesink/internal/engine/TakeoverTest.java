package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.testing.CapturedLog;
import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.OtherTools;
import io.lineagesink.testing.TestSink;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rewinds, rollbacks and twins: the refusal, and the takeover that it offers. */
class TakeoverTest extends SinkCase {
  /** A savepoint after one commit, of a job that has made another since. */
  private byte[] oldSavepoint() throws InterruptedException {
    TestSink sink = setup.start(null);
    sink.commit(ORDERS, 1);
    sink.write(USERS, 7);
    byte[] savepoint = sink.barrier();
    sink.write(ORDERS, 2);
    sink.barrier();
    network.otherwise =
        request -> {
          if (request.table.equals(USERS.table())) {
            throw new ManualMachine.Hang();
          }
          request.apply();
        };
    assertThatThrownBy(sink::complete).isInstanceOf(CommitTimeoutException.class);
    network.otherwise = MemoryCatalog.Request::apply;
    return savepoint;
  }

  @Test
  void aRewindCommitsToNoTableAndTheExactWayWorks() throws Exception {
    byte[] savepoint = oldSavepoint();
    long exact = setup.tip(ORDERS).parentId();
    assertThat(refusalOnRestore(savepoint))
        .startsWith("Cannot commit to db.orders (main): the table holds this job's commit 2 (run ")
        .contains("state ends at commit 1", "set db.orders (main) to snapshot " + exact + " and")
        .doesNotContain("db.users", "abandon", "will drop");
    setMain(exact);
    setup.start(savepoint).commit(ORDERS, 3);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 3L);
    assertThat(setup.rows(USERS)).containsExactly(7L);
  }

  @Test
  void aTakeoverCommitsNothingBeforeACheckpointHoldsItsEpoch() throws Exception {
    byte[] savepoint = oldSavepoint();
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    assertThat(setup.acceptRewind).endsWith("-1");
    TestSink takeover = setup.start(savepoint);
    takeover.complete(0);
    byte[] withEpoch = takeover.barrier();
    assertThat(setup.rows(USERS)).isEmpty();
    setup.start(withEpoch).commit(ORDERS, 2);
    assertThat(setup.rows(USERS)).containsExactly(7L);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 2L);
    assertThat(refusalOnRestore(savepoint))
        .as("a used token")
        .contains("another job has taken over", "of epoch 1")
        .containsPattern("accept-rewind=\\w+-2 ");
  }

  @Test
  void aTakeoverChecksItsRestoredFilesAgainWhenItCommitsThem() throws Exception {
    byte[] savepoint = oldSavepoint();
    setup.acceptRewind = "always";
    TestSink takeover = setup.start(savepoint);
    catalog.storage().paths().removeIf(path -> path.startsWith("memory:/data/"));
    takeover.barrier();
    assertThat(refusal(takeover::complete)).contains("db.users", "no longer exist");
  }

  @Test
  void aRollbackAfterTheTakeoverHasFencedIsRefused() throws Exception {
    byte[] savepoint = oldSavepoint();
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    TestSink takeover = setup.start(savepoint);
    takeover.commit(ORDERS, 3);
    setMain(setup.tip(ORDERS).parentId());
    assertThat(refusal(() -> takeover.commit(ORDERS, 4)))
        .contains("rolled back to this job's commit 2", "(epoch 0)");
  }

  /** The second table is rolled back between the first refusal and the restore with its token. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSecondTokenKeepsWhatTheFirstAccepted(boolean unreadable) throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    job.commit(USERS, 1);
    long orders = setup.tip(ORDERS).snapshotId();
    long users = setup.tip(USERS).snapshotId();
    job.commit(ORDERS, 2);
    job.commit(USERS, 2);
    job.write(ORDERS, 3);
    job.write(USERS, 3);
    byte[] savepoint = job.barrier();
    setMain(orders);
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    new OtherTools(catalog, USERS.table()).setMain(users);
    if (unreadable) {
      failReads(ORDERS, SinkCase::forbidden);
    }

    String second = refusalOnRestore(savepoint);
    mend();

    assertThat(second).startsWith("Cannot commit to db.users").doesNotContain("db.orders");
    setup.acceptRewind = token("lineage.accept-rewind", second);
    setup.start(savepoint).checkpoint();
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 3L);
    assertThat(setup.rows(USERS)).containsExactly(1L, 3L);
  }

  @Test
  void aSecondTokenDoesNotAcceptAnotherRollbackOfATableThatTheFirstHasFenced() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    long orders = setup.tip(ORDERS).snapshotId();
    job.commit(ORDERS, 2);
    job.write(ORDERS, 3);
    byte[] savepoint = job.barrier();
    setMain(orders);
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    TestSink takeover = setup.start(savepoint);
    takeover.commit(USERS, 1);
    long users = setup.tip(USERS).snapshotId();
    takeover.commit(USERS, 2);
    new OtherTools(catalog, USERS.table()).setMain(users);
    takeover.write(ORDERS, 4);
    takeover.write(USERS, 3);
    byte[] state = takeover.barrier();
    setup.acceptRewind = token("lineage.accept-rewind", refusal(takeover::complete));
    setMain(orders);

    assertThat(refusalOnRestore(state)).startsWith("Cannot commit to db.orders");
  }

  @Test
  void aTakeoverNeedsCheckpoints() throws Exception {
    byte[] savepoint = oldSavepoint();
    setup.checkpoints = false;
    assertThat(refusalOnRestore(savepoint))
        .contains("switch checkpoints on")
        .doesNotContain("accept-rewind=");
    setup.acceptRewind = "always";
    assertThat(refusalOnRestore(savepoint)).contains("needs checkpoints");
  }

  @Test
  void alwaysRestartsOnceAndTheOtherTwinStaysStopped() throws Exception {
    setup.acceptRewind = "always";
    TestSink first = setup.start(null);
    byte[] savepoint = first.commit(ORDERS, 1);
    TestSink second = setup.start(savepoint);
    assertThat(second.ledger().epoch()).isZero();
    first.commit(ORDERS, 2);
    second.write(ORDERS, 3);
    byte[] checkpoint = second.barrier();
    assertThatThrownBy(second::complete)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("restarts to take over");
    setup.start(checkpoint).commit(ORDERS, 4);
    assertThat(refusal(() -> first.commit(ORDERS, 5))).contains("taken over");
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aRunningJobsRefusalIsMadeForItsLastCheckpoint() throws Exception {
    TestSink job = setup.start(null);
    job.write(ORDERS, 1);
    job.barrier();
    job.write(ORDERS, 2);
    setup.start(job.barrier()).commit(ORDERS, 3);
    long first = catalog.get(ORDERS.table()).snapshots().get(0).snapshotId();
    assertThat(refusal(() -> job.complete(1))).contains("to snapshot " + first + " ");
  }

  @Test
  void aRewindOnATargetThatTheSavepointDoesNotKnowIsFoundWhenItIsWritten() throws Exception {
    TestSink job = setup.start(null);
    byte[] savepoint = job.commit(ORDERS, 1);
    job.commit(USERS, 2);
    TestSink rewound = setup.start(savepoint);
    rewound.write(ORDERS, 3);
    assertThat(refusal(() -> rewound.commit(USERS, 2)))
        .contains("db.users (main)", "lineage-cli rewind --apply --savepoint")
        .doesNotContain("to snapshot");
    assertThat(setup.rows(ORDERS)).as("tables commit one by one").containsExactly(1L, 3L);
    assertThat(setup.rows(USERS)).containsExactly(2L);
  }

  @Test
  void twinsCanEachWinATableAndATakeoverFencesOnlyWhereItCommits() throws Exception {
    TestSink first = setup.start(null);
    first.write(USERS, 1);
    byte[] savepoint = first.commit(ORDERS, 1);
    TestSink second = setup.start(savepoint);
    first.commit(ORDERS, 2);
    second.commit(USERS, 3);
    assertThat(refusal(() -> setup.start(first.barrier()))).contains("db.users");
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(second.barrier()));
    setup.start(second.barrier()).commit(USERS, 4);
    first.commit(ORDERS, 5);
    assertThat(refusal(() -> first.commit(USERS, 6))).contains("taken over");
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 5L);
    assertThat(setup.rows(USERS)).containsExactly(1L, 3L, 4L);
  }

  @Test
  void aJobThatIsBuiltAgainFromEmptyStateIsANewLineage() throws Exception {
    setup.fixed = fixed("main");
    TestSink job = setup.start(null);
    byte[] early = job.barrier();
    setup.nonce = "built again";
    setup.start(null).commit(ORDERS, 1);
    setup.start(early).commit(ORDERS, 1);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 1L);
    assertThat(refusalOnRestore(early)).contains("state holds no commit");
  }

  @Test
  void aTakeoverDropsOnlyWhatTheRefusalListed() throws Exception {
    TestSink job = setup.start(null);
    PendingFile file = job.write(ORDERS, 99);
    byte[] savepoint = job.barrier();
    byte[] state = savepoint;
    for (int run = 0; run < 16; run++) {
      state = setup.start(state).commit(ORDERS, 1);
    }
    String message = refusalOnRestore(savepoint);
    assertThat(message.substring(message.indexOf("It will drop"))).contains(file.path(), "99 rows");
    setup.acceptRewind = token("lineage.accept-rewind", message);
    TestSink takeover = setup.start(savepoint);
    takeover.commit(ORDERS, 2);
    assertThat(takeover.events.losses).containsExactly(Action.Loss.DROPPED);
    assertThat(setup.rows(ORDERS)).containsOnlyOnce(99L, 2L);
  }

  @Test
  void aRollbackBeforeTheTakeoverHasFencedIsNotNoticed() throws Exception {
    TestSink sink = setup.start(null);
    sink.commit(USERS, 7);
    sink.commit(USERS, 8);
    byte[] savepoint = sink.commit(ORDERS, 1);
    sink.commit(ORDERS, 2);
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    TestSink takeover = setup.start(savepoint);
    takeover.commit(ORDERS, 3);
    long first = setup.tip(USERS).parentId();
    catalog.edit(USERS.table(), table -> table.setBranchSnapshot(first, "main"));
    takeover.commit(USERS, 9);
    assertThat(setup.rows(USERS)).containsExactly(7L, 9L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTakeoverAnnouncesOnlyTheSkippedCommitsThatTheTableShows(boolean rolledBack)
      throws Exception {
    TestSink sink = setup.start(null);
    sink.commit(ORDERS, 1);
    long first = setup.tip(ORDERS).snapshotId();
    sink.commit(ORDERS, 2);
    byte[] savepoint = sink.commit(ORDERS, 3);
    sink.commit(ORDERS, 4);
    if (rolledBack) {
      setMain(first);
    }
    setup.acceptRewind = "always";
    TestSink takeover = setup.start(savepoint);
    takeover.commit(ORDERS, 5);
    assertThat(takeover.events.landed)
        .extracting(landed -> landed.committable().rowCount())
        .isEqualTo(rolledBack ? List.of(5L) : List.of(3L, 5L));
    assertThat(setup.rows(ORDERS))
        .isEqualTo(rolledBack ? List.of(1L, 5L) : List.of(1L, 2L, 3L, 4L, 5L));
  }

  @Test
  void aTakeoverDoesNotAnnounceACommitWhosePlaceAnotherRunHasTaken() throws Exception {
    TestSink sink = setup.start(null);
    byte[] early = sink.commit(ORDERS, 1);
    long first = setup.tip(ORDERS).snapshotId();
    byte[] savepoint = sink.commit(ORDERS, 2);
    setMain(first);
    setup.start(early).commit(ORDERS, 3);
    setup.acceptRewind = "always";
    try (CapturedLog log = new CapturedLog()) {
      TestSink takeover = setup.start(savepoint);
      takeover.commit(ORDERS, 4);
      assertThat(takeover.events.landed)
          .extracting(landed -> landed.committable().rowCount())
          .containsExactly(4L);
      assertThat(log.lines).filteredOn(line -> line.contains("and is no longer shown")).hasSize(1);
    }
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 3L, 4L);
  }

  @Test
  void aTakeoverAnnouncesASkippedCommitWhoseSnapshotHasExpired() throws Exception {
    TestSink sink = setup.start(null);
    byte[] savepoint = sink.commit(ORDERS, 1);
    long expired = setup.tip(ORDERS).snapshotId();
    sink.commit(ORDERS, 2);
    tools.expireOnly(expired);
    setup.acceptRewind = "always";
    TestSink takeover = setup.start(savepoint);
    takeover.commit(ORDERS, 3);
    assertThat(takeover.events.landed)
        .extracting(landed -> landed.committable().rowCount(), Landed::snapshotId)
        .containsExactly(tuple(1L, null), tuple(3L, setup.tip(ORDERS).snapshotId()));
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aCommitThatIsMadeAgainAfterARollbackWarnsOfOldExpiry() throws Exception {
    TestSink sink = setup.start(null);
    try (CapturedLog log = new CapturedLog()) {
      sink.commit(ORDERS, 1);
      byte[] savepoint = sink.commit(ORDERS, 2);
      setMain(setup.tip(ORDERS).parentId());
      setup.start(savepoint);
      assertThat(log.lines).filteredOn(line -> line.contains("Iceberg 1.10 or later")).hasSize(1);
    }
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L);
  }

  @Test
  void theFirstCheckpointOfATakeoverHoldsItsEpoch() throws Exception {
    byte[] savepoint = oldSavepoint();
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    TestSink takeover = setup.begin(savepoint);

    takeover.commit(ORDERS, 3);

    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aCheckpointFromBeforeTheTakeoverWasDecidedDoesNotMakeItsEpochDurable() throws Exception {
    byte[] savepoint = oldSavepoint();
    setup.acceptRewind = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    TestSink takeover = setup.build(savepoint);
    network.onRead =
        table -> {
          throw new ServiceUnavailableException("down");
        };
    takeover.engine.start();
    takeover.write(ORDERS, 3);
    takeover.barrier();
    network.onRead = table -> {};
    takeover.settle();

    takeover.complete();

    assertThat(takeover.ledger().epoch()).isOne();
    assertThat(setup.rows(USERS)).isEmpty();
    assertThatThrownBy(takeover.engine::awaitCommits).hasMessageContaining("restarts to take over");
    takeover.commit(ORDERS, 4);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aTakeoverKeepsACommitThatTheRunListHasForgottenIfHistoryShowsThatItNeverLanded()
      throws Exception {
    byte[] savepoint = setup.start(null).commit(ORDERS, 1);
    byte[] state = savepoint;
    for (int run = 0; run < 17; run++) {
      state = setup.start(state).commit(ORDERS, 1);
    }
    TestSink refused = setup.begin(savepoint);
    refused.machine.run(Duration.ZERO);
    refused.write(ORDERS, 99);
    byte[] checkpoint = refused.checkpoint();
    String message = refusal(refused::settle);
    assertThat(message).doesNotContain("99 rows");
    setup.acceptRewind = token("lineage.accept-rewind", message);

    setup.start(checkpoint).commit(ORDERS, 2);

    assertThat(setup.rows(ORDERS)).hasSize(20).containsOnlyOnce(99L, 2L);
  }

  @Test
  void theReleasesTokenWhichNamesNoTargetStillAcceptsARollback() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    job.commit(ORDERS, 2);
    job.write(ORDERS, 3);
    setMain(setup.tip(ORDERS).parentId());
    setup.acceptRewind = job.ledger().lineage().id() + "-1";

    setup.start(job.barrier()).commit(ORDERS, 4);

    assertThat(setup.rows(ORDERS)).containsExactly(1L, 3L, 4L);
  }
}
