package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lineagesink.internal.protocol.Summary;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditTest extends LakeCase {
  private static final String A = "aaaaaaaa11111111";

  private Outcome audit() {
    return lake.run("audit db.t --json");
  }

  @Test
  void aWellKeptTableIsCleanAndTheLimitIsStated() {
    TestTable t = lake.create(2);
    lake.run("audit db.t").exits(0).says("clean (0 listings, 0 snapshots)");
    t.stock("job", 1, t.file("a"));
    t.lineage(A, 1, t.file("b"));
    t.compact(t.listings(), "a", "b");
    t.lineage(A, "main", 0, 2, 2, t.file("c"));

    lake.run("audit db.t")
        .exits(0)
        .says(
            "db.t (main): clean (2 listings, 4 snapshots)",
            "rows replayed into new files are beyond");

    assertThat(lake.opened).isNotEmpty().noneMatch(path -> path.contains("/data/"));
    t.append(t.file("d"));
    t.expire(TestTable.Cleanup.INCREMENTAL);
    audit().exits(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCompactionThatCopiesASinksKeysIsNoCommitOfThatSink(boolean lineage) {
    TestTable t = lake.create(2);
    DataFile first = t.file("a");
    long started = lineage ? t.lineage(A, 1, first) : t.stock("job", 1, first);
    long second = lineage ? t.lineage(A, 2, t.file("b")) : t.stock("job", 2, t.file("b"));
    t.copyingKeysOf(
        started,
        t.table().newRewrite().validateFromSnapshot(second).deleteFile(first).addFile(t.file("a")));

    audit().exits(0);
    JsonNode compaction = lake.run("history db.t --json").exits(0).table().get("commits").get(2);
    assertThat(compaction.get("writer").asText()).isEqualTo("other");
    assertThat(compaction.get("marks")).isEmpty();
    assertThat(lake.run("status db.t --json").exits(0).table().get("warnings")).isEmpty();
  }

  @Test
  void anAppendWithTheSummaryOfAnotherSnapshotIsNoCommit() {
    TestTable t = lake.create(2);
    long ours = t.lineage(A, 1, t.file("a"));
    t.copyingKeysOf(
        ours, t.table().newAppend().appendFile(t.file("b")).set(Summary.SNAPSHOT, "" + ours));
    t.lineage(A, 2, t.file("c"));

    audit().exits(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCherryPickedCommitLeavesNoGap(boolean originalExpires) {
    TestTable t = lake.create(2);
    long first = t.lineage(A, 1, t.file("a"));
    t.append(t.file("a mistake"));
    long second = t.lineage(A, 2, t.file("b"));
    t.rollBack(first);
    audit().exits(1);
    t.table().manageSnapshots().cherrypick(second).commit();
    if (originalExpires) {
      t.table().expireSnapshots().expireSnapshotId(second).commit();
    }

    audit().exits(0);
    t.lineage(A, 3, t.file("c"));
    audit().exits(0);
    t.lineage(A, 5, t.file("e"));
    audit().exits(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void namesTheFilesTheSurplusRowsAndTheSnapshots(int version) {
    TestTable t = lake.create(version);
    DataFile one = t.file("a", "b");
    DataFile two = t.file("c");
    long first = t.append(one, two, t.file("d"));
    long second = t.append(one, two);
    long third = t.append(one, two);

    JsonNode findings = audit().exits(1).table().get("findings");

    assertThat(findings).hasSize(1);
    JsonNode finding = findings.get(0);
    assertThat(finding.get("kind").asText()).isEqualTo("listed-twice");
    assertThat(finding.get("files").asLong()).isEqualTo(2);
    assertThat(finding.get("rows").asLong()).isEqualTo(t.rows().size() - 4).isEqualTo(6);
    assertThat(Outcome.texts(finding.get("snapshots")))
        .containsExactly("" + first, "" + second, "" + third);
    assertThat(Outcome.texts(finding.get("paths")))
        .containsExactlyInAnyOrder(one.location(), two.location());
  }

  @Test
  void findsTheOneRepeatAmongThousandsOfFiles() {
    TestTable t = lake.create(2);
    DataFile[] files = new DataFile[5000];
    DataFile model = t.file("a");
    Arrays.setAll(
        files,
        i ->
            DataFiles.builder(t.table().spec())
                .copy(model)
                .withPath("mem:/" + i + ".avro")
                .build());
    t.append(files);
    t.append(files[4321]);

    JsonNode table = lake.run("audit db.t --json --listings-only").exits(1).table();

    assertThat(table.get("listings").asLong()).isEqualTo(5001);
    assertThat(table.get("findings")).hasSize(1);
    assertThat(Outcome.texts(table.at("/findings/0/paths"))).containsExactly("mem:/4321.avro");
    lake.run("audit db.t").exits(1).says("missing-files  5,000", "and 4,997 more");
  }

  @Test
  void readsManifestsInParallel() {
    TestTable t = lake.create(2);
    t.append(t.file("a"));
    t.append(t.file("b"));
    CountDownLatch both = new CountDownLatch(2);
    lake.onFile =
        path -> {
          if (path.endsWith("-m0.avro")) {
            both.countDown();
            try {
              assertThat(both.await(2, TimeUnit.MINUTES)).isTrue();
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          }
        };

    audit().exits(0);

    assertThat(both.getCount()).isZero();
  }

  @Test
  void findsMissingDataAndDeleteFiles() {
    TestTable t = lake.create(2);
    DataFile data = t.file("a", "b");
    DeleteFile deletes = t.deleteKeys("z");
    long added = t.commit(t.delta(List.of(deletes), data, t.file("c")));
    t.table().io().deleteFile(data.location());
    t.table().io().deleteFile(deletes.location());

    JsonNode finding = audit().exits(1).table().at("/findings/0");

    assertThat(finding.get("kind").asText()).isEqualTo("missing-files");
    assertThat(finding.get("rows").asLong()).isEqualTo(2);
    assertThat(Outcome.texts(finding.get("snapshots"))).containsExactly("" + added);
    assertThat(Outcome.texts(finding.get("paths")))
        .containsExactlyInAnyOrder(data.location(), deletes.location());
    lake.run("audit db.t --listings-only").exits(0).says("Missing files were not looked for");
  }

  @Test
  void findsOlderSnapshotsThatALaterCommitHides() {
    TestTable t = lake.create(2);
    DataFile compacted = t.file("a");
    long lostList = t.append(compacted);
    long lostManifest = t.append(t.file("b"));
    String manifest = t.table().currentSnapshot().allManifests(t.table().io()).get(0).path();
    long lostFile = t.commit(t.table().rewriteManifests().clusterBy(file -> "all"));
    t.compact(List.of(compacted), "a");
    t.table().io().deleteFile(t.table().snapshot(lostList).manifestListLocation());
    t.table().io().deleteFile(manifest);
    t.table().io().deleteFile(compacted.location());
    assertThat(t.rows()).containsExactly("a", "b");

    assertThat(audit().findings()).hasSize(3).containsOnly("unreadable-snapshot");
    lake.run("audit db.t")
        .exits(1)
        .says(
            "snapshot " + lostList + ": its manifest list is missing",
            "snapshot " + lostManifest + ": a manifest is missing",
            "snapshot " + lostFile + ": files that only older snapshots list are missing");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 40, 3000})
  void findsATruncatedManifest(int lostBytes) throws IOException {
    TestTable t = lake.create(2);
    long id = t.append(t.file("a"));
    FileIO io = t.table().io();
    String path = t.table().currentSnapshot().allManifests(io).get(0).path();
    try (InputStream in = io.newInputFile(path).newStream();
        OutputStream out = io.newOutputFile(path).createOrOverwrite()) {
      byte[] bytes = in.readAllBytes();
      out.write(bytes, 0, bytes.length - lostBytes);
    }

    lake.run("audit db.t").exits(1).says("snapshot " + id + " (current): a manifest is damaged");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/snap-", "-m0.avro", "/data/"})
  void storageThatDoesNotAnswerIsAnErrorAndNoFinding(String failing) {
    TestTable t = lake.create(2);
    t.append(t.file("a"));
    lake.onFile =
        path -> {
          if (path.contains(failing)) {
            throw new IllegalStateException("Access denied");
          }
        };

    assertThat(audit().fails("Access denied").out()).isEmpty();
  }

  @Test
  void expiryDuringTheAuditIsNoFinding() {
    TestTable t = lake.create(2);
    t.append(t.file("a"));
    t.compact(t.listings(), "a");
    String oldList = t.table().snapshots().iterator().next().manifestListLocation();
    AtomicBoolean expired = new AtomicBoolean();
    lake.onFile =
        path -> {
          if (path.equals(oldList) && !expired.getAndSet(true)) {
            t.expire(TestTable.Cleanup.REACHABLE);
          }
        };

    assertThat(audit().exits(0).table().get("snapshots").asLong()).isEqualTo(1);
  }

  @Test
  void findsDuplicatesThatCompactionHasHidden() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a", "b");
    t.append(twice);
    t.append(twice);
    t.compact(List.of(twice), "a", "b", "a", "b");

    assertThat(audit().exits(1).findings()).containsExactly("compacted-twice");
    assertThat(audit().table().at("/findings/0/rows").asLong()).isEqualTo(2);
  }

  @Test
  void findsGapsAndRepeatsInALineage() {
    TestTable t = lake.create(2);
    t.lineage(A, 1, t.file("a"));
    long gap = t.lineage(A, 3, t.file("b"));
    long repeat = t.lineage(A, "main", 1, 2, 2, t.file("c"));

    assertThat(audit().findings()).containsExactly("lineage-gap", "lineage-repeat");
    lake.run("audit db.t")
        .exits(1)
        .says(
            gap + ": commit 3 follows commit 1",
            repeat + ": commit 2 follows commit 3, as a takeover accepted");
  }

  @Test
  void aRepeatOfTheSameCommitIsCleanOnceRepaired() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.lineage(A, 1, twice);
    t.lineage(A, 1, twice);
    assertThat(audit().findings()).containsExactly("listed-twice", "lineage-repeat");

    lake.run("repair db.t --apply").exits(0);

    audit().exits(0);
  }

  @Test
  void findsCommitsThatWereRolledBack() {
    TestTable t = lake.create(2);
    long kept = t.lineage(A, 1, t.file("a"));
    t.lineage(A, 2, t.file("b"));
    t.rollBack(kept);

    lake.run("audit db.t")
        .exits(1)
        .says("lineage-gap", "shows commit 2, but the branch ends at commit 1");
  }

  @Test
  void reportsDamagedEvidenceAndGoesOn() {
    TestTable t = lake.create(2);
    t.lineage(A, 1, t.file("a"));
    t.commit(t.table().newAppend().set(Summary.LINEAGE_ID, A));
    t.table().updateProperties().set(t.receipts().get(0), "garbage").commit();

    assertThat(audit().exits(1).findings()).containsExactly("damaged-evidence", "damaged-evidence");
    lake.run("status db.t").exits(0).says("damaged", "Cannot read " + t.receipts().get(0));
    lake.run("history db.t").exits(0).says("DAMAGED");
  }

  @Test
  void aNamespaceMeansAllItsTablesAndABrokenOneHidesNoOther() {
    TestTable broken = TestTable.create(lake.catalog, "db.a", 2);
    TestTable doubled = TestTable.create(lake.catalog, "db.b", 2);
    TestTable.create(lake.catalog, "db.c", 2);
    TestTable.create(lake.catalog, "other.d", 2);
    DataFile twice = doubled.file("a");
    doubled.append(twice);
    doubled.append(twice);
    lake.run("audit db")
        .exits(1)
        .says("db.a (main): clean", "db.b (main): 1 finding", "db.c (main): clean");

    broken.table().io().deleteFile(broken.version());
    JsonNode json = lake.run("audit db --json").fails("Cannot load db.a").json();

    assertThat(json.get("tables").findValuesAsText("table")).containsExactly("db.b", "db.c");
    assertThat(json.get("errors").findValuesAsText("table")).containsExactly("db.a");
  }
}
