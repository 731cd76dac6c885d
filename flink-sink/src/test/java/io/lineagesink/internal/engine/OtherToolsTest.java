package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.lineagesink.internal.protocol.FixedTarget;
import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.Receipt;
import io.lineagesink.internal.table.IcebergFiles;
import io.lineagesink.testing.OtherTools;
import io.lineagesink.testing.TestSink;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's tools copy, strip and move what the sink has written. No row may repeat. */
class OtherToolsTest extends SinkCase {
  private static final String ALL_MARKS = "lineage\\.[^\"]*|flink\\.[^\"]*";

  private long total() throws IOException {
    return setup.rows(ORDERS).stream().mapToLong(Long::longValue).sum();
  }

  /** Makes the table's newest commit one of release 0.1.0, if asked to. */
  private Snapshot tip(boolean released) {
    if (released) {
      tools.strip(tools.tip("main").snapshotId(), "lineage\\.snapshot");
    }
    return tools.tip("main");
  }

  @ParameterizedTest
  @CsvSource({
    "1,false,false",
    "2,false,false",
    "3,false,false",
    "1,true,false",
    "2,true,false",
    "1,false,true",
    "2,false,true",
    "1,true,true",
    "2,true,true"
  })
  void aCompactionThatCopiesAnOlderSummaryIsNoCommit(int version, boolean released, boolean expires)
      throws Exception {
    catalog.create(ORDERS.table(), version);
    TestSink job = setup.start(null);
    job.commit(ORDERS, 100);
    Snapshot started = tip(released);
    byte[] state = job.commit(ORDERS, 100);
    tip(released);
    tools.compact("main", tools.files(started), OtherTools.customKeys(started));
    if (expires) {
      tools.expire();
    }

    setup.start(job.barrier());
    setup.start(state).commit(ORDERS, 100);

    assertThat(total()).isEqualTo(300);
  }

  @ParameterizedTest
  @CsvSource({
    "1,false,false",
    "1,true,false",
    "2,false,false",
    "2,true,false",
    "1,false,true",
    "2,true,true"
  })
  void anAppendThatInheritsOurSummaryIsNoCommit(int version, boolean released, boolean expires)
      throws Exception {
    catalog.create(ORDERS.table(), version);
    TestSink job = setup.start(null);
    job.commit(ORDERS, 100);
    Snapshot first = tip(released);
    job.commit(ORDERS, 100);
    catalog.foreignCommit(ORDERS.table(), "main", OtherTools.customKeys(first));
    if (expires) {
      tools.expire();
    }

    job.commit(ORDERS, 100);

    assertThat(total()).isEqualTo(300);
  }

  @Test
  void aCopyWithoutItsOriginalOrAReceiptIsRefused() throws Exception {
    Map<String, String> properties = catalog.get(ORDERS.table()).properties();
    byte[] state = setup.start(null).commit(ORDERS, 100);
    Snapshot ours = tools.tip("main");
    tools.compact("main", tools.files(ours), OtherTools.customKeys(ours));
    catalog.foreignCommit(ORDERS.table(), "main", OtherTools.customKeys(ours));
    tools.expire();
    tools.resetProperties(properties);

    assertThat(refusalOnRestore(state)).contains("receipt was removed");
  }

  @Test
  void receiptsCopiedFromAnotherTableEvictNoLiveOne() throws Exception {
    for (int i = 0; i < 100; i++) {
      setup.nonce = "earlier " + i;
      setup.start(null).commit(USERS, 1);
    }
    tools.resetProperties(catalog.get(USERS.table()).properties());

    assertSurvivesASecondJobAndExpiry(0);
  }

  @Test
  void onFormatV1ManyDeploymentsEvictNoLiveReceipt() throws Exception {
    catalog.create(ORDERS.table(), 1);
    catalog.edit(
        ORDERS.table(),
        table -> table.setProperties(Map.of(TableProperties.MANIFEST_MIN_MERGE_COUNT, "5")));
    for (int i = 0; i < 100; i++) {
      setup.nonce = "earlier " + i;
      setup.start(null).commit(ORDERS, 0);
      tools.expire();
    }
    for (int round = 0; round < 20; round++) {
      assertSurvivesASecondJobAndExpiry(round);
    }

    assertThat(catalog.get(ORDERS.table()).properties().keySet())
        .filteredOn(key -> key.startsWith(Receipt.PREFIX))
        .hasSize(100);
  }

  private void assertSurvivesASecondJobAndExpiry(int round) throws Exception {
    setup.nonce = "first " + round;
    TestSink first = setup.start(null);
    byte[] state = first.commit(ORDERS, 100);
    catalog.foreignCommit(ORDERS.table(), "main");
    tools.expire();
    setup.nonce = "second " + round;
    setup.start(null).commit(ORDERS, 10);
    tools.expire();

    assertThat(catalog.get(ORDERS.table()).properties())
        .containsKey(Receipt.key(first.ledger().lineage(), ORDERS));
    setup.start(state);
    assertThat(total()).isEqualTo(110L * (round + 1));
  }

  /** Commits 1 row and then 2, and takes every mark of the second commit away. */
  private byte[] eraseTheSecondCommit() throws InterruptedException {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    Map<String, String> properties = catalog.get(ORDERS.table()).properties();
    byte[] state = job.commit(ORDERS, 2);
    tools.strip(tools.tip("main").snapshotId(), ALL_MARKS);
    tools.resetProperties(properties);
    return state;
  }

  @ParameterizedTest
  @CsvSource({
    "1,nothing",
    "2,nothing",
    "3,nothing",
    "1,expiry",
    "2,expiry",
    "2,compaction",
    "1,both",
    "2,both",
    "2,fast append"
  })
  void aCommitWithoutMarksIsFoundByItsFiles(int version, String afterwards) throws Exception {
    catalog.create(ORDERS.table(), version);
    byte[] state = eraseTheSecondCommit();
    if (afterwards.equals("compaction") || afterwards.equals("both")) {
      List<DataFile> files = tools.files(tools.tip("main"));
      tools.compact("main", files, Map.of());
      files.forEach(file -> catalog.storage().deleteFile(file.location()));
    }
    if (afterwards.equals("compaction")) {
      tools.load().newAppend().commit();
    } else if (!afterwards.equals("nothing")) {
      catalog.foreignCommit(ORDERS.table(), "main");
    }
    if (afterwards.equals("expiry") || afterwards.equals("both")) {
      tools.expire();
    }

    TestSink restored = setup.start(state);
    restored.commit(ORDERS, 4);

    assertThat(total()).isEqualTo(7);
    assertThat(restored.events.landed)
        .extracting(landed -> landed.committable().rowCount(), Landed::how)
        .containsExactly(tuple(2L, Landed.How.FOUND), tuple(4L, Landed.How.COMMITTED));
  }

  @Test
  void aSummaryCannotMoveWhereTheSearchStarts() throws Exception {
    byte[] state = eraseTheSecondCommit();
    Snapshot first = catalog.get(ORDERS.table()).snapshots().get(0);
    long forged =
        catalog.foreignCommit(ORDERS.table(), "main", OtherTools.customKeys(first)).snapshotId();
    tools.editJson(
        json ->
            json.replace(
                "\"lineage.snapshot\":\"" + first.snapshotId(),
                "\"lineage.snapshot\":\"" + forged));

    setup.start(state);

    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L);
  }

  @Test
  void anUnansweredCommitThatLosesItsMarksAtOnceIsNotMadeAgain() throws Exception {
    TestSink job = setup.start(null);
    Map<String, String> properties = catalog.get(ORDERS.table()).properties();
    network.commits.add(
        request -> {
          request.apply();
          tools.strip(tools.tip("main").snapshotId(), ALL_MARKS + "|added-files-size");
          tools.resetProperties(properties);
          throw new CommitFailedException("with its own commit");
        });

    job.commit(ORDERS, 5);

    assertThat(network.commits).isEmpty();
    assertThat(setup.rows(ORDERS)).containsExactly(5L);
  }

  @Test
  void aTwinsCommitWithoutMarksIsFoundByARunningJob() throws Exception {
    TestSink job = setup.start(null);
    Map<String, String> properties = catalog.get(ORDERS.table()).properties();
    job.write(ORDERS, 5);
    setup.start(job.barrier());
    tools.strip(tools.tip("main").snapshotId(), ALL_MARKS);
    tools.resetProperties(properties);

    job.complete();

    assertThat(job.events.landed).hasSize(1);
    assertThat(setup.rows(ORDERS)).containsExactly(5L);
  }

  @Test
  void aCommitOfWhichSomeoneHasAddedAPartIsRefusedUntilItIsWhole() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    List<PendingFile> files = List.of(job.write(ORDERS, 2), job.write(ORDERS, 3));
    byte[] state = job.barrier();
    List<DataFile> data = IcebergFiles.toDataFiles(files, catalog.get(ORDERS.table()));
    tools.load().newAppend().appendFile(data.get(0)).commit();

    assertThat(refusalOnRestore(state))
        .contains("only partly in the branch", "add these too: [" + files.get(1).path() + "]");

    tools.load().newAppend().appendFile(data.get(1)).commit();
    setup.start(state);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aFileThatIsFoundDoesNotExcuseAnOldSavepoint() throws Exception {
    TestSink job = setup.start(null);
    byte[] old = job.commit(ORDERS, 1);
    job.commit(ORDERS, 2);

    assertThat(refusalOnRestore(old)).contains("older savepoint");
  }

  @Test
  void aCommitThatWasNeverInDoubtReadsNoManifestOfOthers() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    // The first try loses its race, as the sequence number proves.
    for (int others = 0; others < 5; others++) {
      tools.load().newFastAppend().commit();
    }
    network.drain();

    job.commit(ORDERS, 2);

    assertThat(network.drain())
        .as("only the parent's manifest list is read")
        .isEqualTo("write write commit refresh read write commit refresh");
  }

  @Test
  void aSearchStartsAtTheSnapshotThatWasThereBeforeTheCommitWasSealed() throws Exception {
    TestSink job = setup.start(null);
    for (int i = 0; i < 20; i++) {
      job.commit(ORDERS, 1);
    }
    job.write(ORDERS, 2);
    byte[] state = job.barrier();
    for (int others = 0; others < 20; others++) {
      catalog.foreignCommit(ORDERS.table(), "main");
    }
    network.drain();

    setup.start(state);

    assertThat(network.requests).filteredOn("read"::equals).hasSize(2);
    assertThat(total()).isEqualTo(22);
  }

  @Test
  void withoutAnyMarkOrListingACommitIsMadeAgain() throws Exception {
    byte[] state = eraseTheSecondCommit();
    tools.compact("main", tools.files(tools.tip("main")), Map.of());
    tools.load().newAppend().commit();
    tools.expire();

    setup.start(state);

    assertThat(total()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aUuidIsTheSameInEitherCase(boolean fixed) throws Exception {
    String uuid = catalog.get(ORDERS.table()).uuid();
    setup.fixed = fixed ? new FixedTarget(ORDERS.table(), "main", uuid) : null;
    byte[] state = setup.start(null).commit(ORDERS, 1);
    tools.editJson(json -> json.replace("\"" + uuid, "\"" + uuid.toUpperCase(Locale.ROOT)));
    catalog.foreignCommit(ORDERS.table(), "main");
    tools.expire();

    TestSink restored = setup.start(state);
    restored.commit(ORDERS, 2);

    assertThat(restored.ledger().targets()).hasSize(1);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L);
  }

  @Test
  void aTableWithoutAUuidGetsOneWithTheFirstCommit() throws Exception {
    String uuid = catalog.create(ORDERS.table(), 1).uuid();
    tools.editJson(json -> json.replace("\"table-uuid\":\"" + uuid + "\",", ""));
    assertThat(catalog.get(ORDERS.table()).uuid()).isNull();

    byte[] state = setup.start(null).commit(ORDERS, 1);
    catalog.foreignCommit(ORDERS.table(), "main");
    tools.expire();
    setup.start(state).commit(ORDERS, 2);

    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPartlyListedCommitIsRefusedWithoutTheSnapshotOfItsSealing(boolean expired)
      throws Exception {
    TestSink job = setup.start(null);
    if (expired) {
      job.commit(ORDERS, 1);
    }
    List<PendingFile> files = List.of(job.write(ORDERS, 2), job.write(ORDERS, 3));
    byte[] state = job.barrier();
    addByHand(files.subList(0, 1));
    if (expired) {
      catalog.foreignCommit(ORDERS.table(), "main");
      tools.expire();
    }

    assertThat(refusalOnRestore(state)).contains("only partly", files.get(1).path());
  }
}
