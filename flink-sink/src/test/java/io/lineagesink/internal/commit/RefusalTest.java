package io.lineagesink.internal.commit;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.lineage.Committable;
import io.lineagesink.internal.lineage.PendingFile;
import io.lineagesink.internal.lineage.Receipts;
import io.lineagesink.internal.lineage.Target;
import io.lineagesink.internal.lineage.TargetState;
import io.lineagesink.internal.operator.FixedTarget;
import io.lineagesink.testing.CapturedLog;
import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.PendingFiles;
import io.lineagesink.testing.ScriptedNetwork;
import io.lineagesink.testing.TestSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each refusal's text, and the ways on that it offers. */
class RefusalTest {
  private final TestSink.Setup setup = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2);
  private final MemoryCatalog catalog = setup.catalog;
  private final ScriptedNetwork network = new ScriptedNetwork();

  RefusalTest() {
    setup.network = network;
  }

  private static String refusal(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOf(CommitRefusedException.class)
        .actual()
        .getMessage();
  }

  private String refusalOnRestore(byte[] state) {
    network.drain();
    String message = refusal(() -> setup.start(state));
    assertThat(network.requests).doesNotContain("commit");
    return message;
  }

  private static String token(String option, String message) {
    return Pattern.compile(option + "=(\\S+)")
        .matcher(message)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private void setMain(long snapshotId) {
    catalog.edit(ORDERS.table(), table -> table.setBranchSnapshot(snapshotId, "main"));
  }

  /** A savepoint after one commit, of a job that has made another since. */
  private byte[] oldSavepoint() throws InterruptedException {
    TestSink sink = setup.start(null);
    sink.commit(ORDERS, 1);
    sink.write(USERS, 7);
    byte[] savepoint = sink.barrier();
    sink.write(ORDERS, 2);
    sink.barrier();
    network.commits.add(MemoryCatalog.Request::apply);
    network.commits.add(
        request -> {
          throw new StackOverflowError("The job dies between two tables");
        });
    assertThatThrownBy(sink::complete).isInstanceOf(StackOverflowError.class);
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
    takeover.core.checkpointCompleted(0);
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
    assertThat(second.ledger.epoch()).isZero();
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
    assertThat(refusal(() -> job.core.checkpointCompleted(1)))
        .contains("to snapshot " + first + " ");
  }

  @Test
  void aRewindOnATargetThatTheSavepointDoesNotKnowIsFoundWhenItIsWritten() throws Exception {
    TestSink job = setup.start(null);
    byte[] savepoint = job.commit(ORDERS, 1);
    job.commit(USERS, 2);
    TestSink rewound = setup.start(savepoint);
    rewound.write(ORDERS, 3);
    assertThat(refusal(() -> rewound.commit(USERS, 2)))
        .contains("no exact way on: no retained snapshot of db.users (main)");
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
    setup.fixed = new FixedTarget(ORDERS.table(), "main", catalog.get(ORDERS.table()).uuid());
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
    setup.start(savepoint).commit(ORDERS, 2);
    assertThat(setup.rows(ORDERS)).containsOnlyOnce(99L, 2L);
  }

  @Test
  void aDroppedBranchAndALostReceiptAreToldApart() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    byte[] state = job.barrier();
    catalog.edit(ORDERS.table(), table -> table.removeRef("main"));
    assertThat(refusalOnRestore(state)).contains("rolled back or dropped.");
    catalog.edit(
        ORDERS.table(),
        table -> table.removeProperties(Set.of(Receipts.key(job.ledger.lineage(), ORDERS))));
    assertThat(refusalOnRestore(state)).contains("receipt was removed");
  }

  @Test
  void missingFilesAreAbandonedOnlyAsNamed() throws Exception {
    TestSink job = setup.start(null);
    PendingFile first = job.write(ORDERS, 1);
    job.barrier();
    PendingFile second = job.write(ORDERS, 2);
    job.barrier();
    job.write(ORDERS, 3);
    byte[] state = job.barrier();
    catalog.storage().deleteFile(first.path());
    String message = refusalOnRestore(state);
    assertThat(message)
        .contains("pending commit 1 has files that no longer exist: [" + first.path() + "]")
        .doesNotContain(second.path(), "accept-rewind");
    setup.abandonPending = token("lineage.abandon-pending", message);
    catalog.storage().deleteFile(second.path());
    assertThat(refusalOnRestore(state)).contains(second.path());
    catalog.storage().touch(second.path());
    try (CapturedLog log = new CapturedLog()) {
      setup.start(state);
      assertThat(log.lines)
          .filteredOn(line -> line.startsWith("WARN Abandoning"))
          .singleElement()
          .asString()
          .contains("db.orders (main)", "1 rows", first.path());
    }
    assertThat(setup.rows(ORDERS)).containsExactly(2L, 3L);
    assertThat(catalog.get(ORDERS.table()).snapshots()).hasSize(3);
  }

  @Test
  void aStorageErrorIsNotAMissingFile() throws Exception {
    TestSink job = setup.start(null);
    IntStream.rangeClosed(1, 3).forEach(rows -> job.write(ORDERS, rows));
    byte[] state = job.barrier();
    network.drain();
    AtomicInteger checks = new AtomicInteger();
    network.onRequest =
        request -> {
          if (request.equals("exists") && checks.incrementAndGet() == 2) {
            throw new UncheckedIOException(new IOException("503"));
          }
        };
    assertThat(setup.start(state).events.retries).hasValue(1);
    assertThat(network.drain())
        .startsWith("load refresh exists exists load refresh exists exists refresh");
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void filesAreCheckedAfterAnOutageBeforeTheFirstAttempt() throws Exception {
    TestSink job = setup.start(null);
    PendingFile file = job.write(ORDERS, 1);
    job.barrier();
    network.onRequest =
        request -> {
          if (catalog.storage().paths().remove(file.path())) {
            throw new IllegalStateException("The catalog is down");
          }
        };
    assertThat(refusal(job::complete)).contains("no longer exist");
  }

  @Test
  void aRefusalKeepsTheTablesThatHaveNotStartedFromCommitting() throws Exception {
    TestSink job = setup.start(null);
    job.write(ORDERS, 1);
    job.write(USERS, 2);
    job.barrier();
    catalog.drop(ORDERS.table());
    assertThat(refusal(job::complete)).contains("db.orders");
    assertThat(setup.rows(USERS)).isEmpty();
  }

  @Test
  void aLongFileCheckIsProgressAndItsListIsCutShort() throws Exception {
    TestSink job = setup.start(null);
    IntStream.range(0, 12).forEach(i -> job.write(ORDERS, 1));
    byte[] state = job.barrier();
    catalog.storage().paths().clear();
    AtomicInteger checks = new AtomicInteger();
    network.onRequest =
        request -> {
          if (request.equals("exists")) {
            ((ManualMachine) setup.machine).sleep(TestSink.TIMEOUT.dividedBy(2));
            if (checks.incrementAndGet() == 6) {
              throw new IllegalStateException("503");
            }
          }
        };

    assertThat(refusalOnRestore(state)).contains("-9, and 2 more in the TaskManager's log]");
  }

  @Test
  void aCommitThatLandsWhileItsFilesAreCheckedIsNotRefused() throws Exception {
    TestSink zombie = setup.start(null);
    PendingFile file = zombie.write(ORDERS, 1);
    byte[] state = zombie.barrier();
    network.onRequest =
        request -> {
          if (request.equals("exists")) {
            assertThatCode(zombie::complete).doesNotThrowAnyException();
            catalog.storage().deleteFile(file.path());
          }
        };
    assertThat(setup.start(state).events.landed)
        .extracting(Landed::how)
        .containsExactly(Landed.How.FOUND);
  }

  @Test
  void aRolledBackCommitIsNotMadeAgainWithoutItsFiles() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    PendingFile file = job.write(ORDERS, 2);
    setup.start(job.barrier());
    setMain(setup.tip(ORDERS).parentId());
    catalog.storage().deleteFile(file.path());
    assertThat(refusal(job::complete)).contains("no longer exist");
  }

  @Test
  void filesThatVanishUnderARunningJobAreNotNoticed() throws Exception {
    TestSink job = setup.start(null);
    PendingFile file = job.write(ORDERS, 1);
    job.barrier();
    catalog.storage().deleteFile(file.path());
    job.complete();
    assertThat(setup.rows(ORDERS)).containsExactly(1L);
  }

  @Test
  void aTableThatIsGoneIsForgottenOnlyWithNothingPendingOrByConsent() throws Exception {
    TestSink job = setup.start(null);
    job.commit(USERS, 1);
    job.write(ORDERS, 2);
    byte[] state = job.barrier();
    catalog.drop(USERS.table());
    catalog.drop(ORDERS.table());
    assertThat(refusalOnRestore(state))
        .contains("db.orders (main): the table was dropped")
        .doesNotContain("db.users");
    catalog.create(ORDERS.table(), 2);
    String message = refusal(job::complete);
    assertThat(message).contains("was replaced", "now " + catalog.get(ORDERS.table()).uuid());
    setup.abandonPending = token("lineage.abandon-pending", message);
    TestSink restored = setup.start(state);
    assertThat(restored.ledger.targets()).extracting(TargetState::target).containsExactly(USERS);
    restored.commit(ORDERS, 3);
    assertThat(setup.rows(ORDERS)).containsExactly(3L);
    assertThatThrownBy(() -> restored.commit(USERS, 4))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("does not exist");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableThatIsMissingOnRestoreMayComeBackOrBeReplaced(boolean comesBack) throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    TableMetadata table = catalog.get(ORDERS.table());
    catalog.drop(ORDERS.table());
    TestSink restored = setup.start(setup.start(job.barrier()).barrier());
    catalog.put(ORDERS.table(), comesBack ? table : catalog.create(ORDERS.table(), 2));
    restored.commit(ORDERS, 2);
    assertThat(setup.rows(ORDERS)).isEqualTo(comesBack ? List.of(1L, 2L) : List.of(2L));
    catalog.create(ORDERS.table(), 2);
    assertThat(refusal(() -> restored.commit(ORDERS, 3))).contains("was replaced");
  }

  @Test
  void aRunningJobsTokenAlsoFitsACheckpointThatListsALandedCommit() throws Exception {
    TestSink job = setup.start(null);
    job.write(ORDERS, 1);
    job.barrier();
    job.write(ORDERS, 2);
    byte[] state = job.barrier();
    job.core.checkpointCompleted(1);
    catalog.create(ORDERS.table(), 2);
    setup.abandonPending = token("lineage.abandon-pending", refusal(job::complete));
    assertThat(setup.start(state).ledger.targets()).isEmpty();
  }

  @Test
  void aSingleTableSinkKeepsItsLineageThroughARenameAndRefusesAReplacedTable() throws Exception {
    String uuid = catalog.get(ORDERS.table()).uuid();
    setup.fixed = new FixedTarget(ORDERS.table(), "main", uuid);
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    byte[] state = job.barrier();
    setup.fixed = new FixedTarget("renamed", "main", uuid);
    TestSink renamed = setup.start(state);
    assertThat(renamed.ledger.targets()).extracting(TargetState::target).containsExactly(ORDERS);
    catalog.create(ORDERS.table(), 2);
    assertThat(refusalOnRestore(state)).contains("Submit the job again");
  }

  @Test
  void aDamagedReceiptOrATagIsNamed() throws Exception {
    TestSink job = setup.start(null);
    byte[] state = job.commit(ORDERS, 1);
    String key = Receipts.key(job.ledger.lineage(), ORDERS);
    catalog.edit(
        ORDERS.table(),
        table ->
            table.setRef("v1", SnapshotRef.tagBuilder(setup.tip(ORDERS).snapshotId()).build()));
    assertThat(refusal(() -> job.commit(new Target(ORDERS.table(), "v1"), 2))).contains("is a tag");
    catalog.edit(ORDERS.table(), table -> table.setProperties(Map.of(key, "v=1;torn")));
    assertThat(refusalOnRestore(state))
        .contains(key, "checksum does not match", "may also be removed");
  }

  @Test
  void anOverwriteOfSeveralSpecsIsRefused() throws Exception {
    TableMetadata table = catalog.get(ORDERS.table());
    catalog.put(ORDERS.table(), table.updatePartitionSpec(PartitionSpec.unpartitioned()));
    setup.mode = Committable.Mode.OVERWRITE;
    TestSink job = setup.start(null);
    PendingFile.Columns none = job.write(ORDERS, 1).columns();
    job.write(
        ORDERS,
        List.of(
            new PendingFile(
                FileContent.DATA,
                "memory:/x",
                FileFormat.PARQUET,
                1,
                List.of(),
                1,
                1,
                none,
                null,
                null,
                null,
                null)));
    job.barrier();
    assertThat(refusal(job::complete)).contains("several partition specs: [memory:/x].");
  }

  static Stream<Object[]> unfitFiles() {
    PendingFile data = PendingFiles.data("memory:/d", 0, 1);
    PendingFile otherSpec =
        new PendingFile(
            FileContent.DATA,
            "memory:/x",
            FileFormat.PARQUET,
            7,
            List.of(),
            1,
            1,
            data.columns(),
            null,
            null,
            null,
            null);
    return Stream.of(
        new Object[] {2, otherSpec, "partition spec"},
        new Object[] {1, PendingFiles.equalityDeletes("memory:/x", 0), "format v1"},
        new Object[] {2, PendingFiles.deletionVector("memory:/x", 0, "d"), "format v2"},
        new Object[] {3, PendingFiles.positionDeletes("memory:/x", 0, "d"), "format v3"});
  }

  @ParameterizedTest
  @MethodSource("unfitFiles")
  void aFileThatTheTableCannotHoldIsRefusedAndNotRetried(int version, PendingFile file, String why)
      throws Exception {
    catalog.create(ORDERS.table(), version);
    TestSink job = setup.start(null);
    job.write(ORDERS, List.of(file));
    assertThat(refusal(() -> job.commit(ORDERS, 1)))
        .contains(why, ": [memory:/x].", "lineage.abandon-pending=");
  }
}
