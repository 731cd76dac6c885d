package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What repair does where delete files or compaction are involved. */
class RepairProofTest extends LakeCase {
  private static final String REPAIR = "repair db.t --apply";

  @ParameterizedTest
  @EnumSource(TestTable.Cleanup.class)
  void undoesARepeatedUpsertThatHidNewerRows(TestTable.Cleanup cleanup) {
    TestTable t = lake.create(2);
    DataFile file = t.file("a=overwritten", "a=1", "b=1");
    List<DeleteFile> deletes = List.of(t.deleteKeys("a", "b"), t.deleteFirstRows(file).get(0));
    t.stock("job", 1, t.delta(deletes, file));
    t.stock("job", 2, t.delta(List.of(t.deleteKeys("a")), t.file("a=2")));
    t.stock("job", 1, t.delta(deletes, file));
    DataFile last = t.file("c=overwritten", "c=3");
    t.stock("job", 3, t.delta(List.of(t.deleteKeys("c"), t.deleteFirstRows(last).get(0)), last));
    assertThat(t.rows()).containsExactly("a=1", "b=1", "c=3");

    lake.run(REPAIR)
        .exits(0)
        .says("equality delete files", "position delete files", "3 surplus listings");

    t.append();
    t.expire(cleanup);
    assertThat(t.rows()).containsExactly("a=2", "b=1", "c=3");
    lake.run("audit db.t").exits(0);
  }

  @Test
  void tellsDeletionVectorsInOneFileApart() {
    TestTable t = lake.create(3);
    DataFile one = t.file("x", "a");
    DataFile two = t.file("y", "b");
    List<DeleteFile> vectors = t.deleteFirstRows(one, two);
    assertThat(vectors.get(0).location()).isEqualTo(vectors.get(1).location());
    t.stock("job", 1, t.delta(vectors, one, two));
    lake.run("audit db.t").exits(0);
    t.stock("job", 1, t.delta(vectors, one, two));
    assertThatThrownBy(t::rows).hasMessageContaining("multiple DVs");

    lake.run(REPAIR).exits(0).says("4 surplus listings");

    t.append();
    t.expire(TestTable.Cleanup.INCREMENTAL);
    assertThat(t.rows()).containsExactly("a", "b");
  }

  @Test
  void aDeleteBetweenTheListingsAppliesAgain() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a", "b");
    t.append(twice);
    t.commit(t.delta(t.deleteFirstRows(twice)));
    t.append(twice);
    assertThat(t.rows()).containsExactly("a", "b", "b");

    lake.run(REPAIR).exits(0);

    assertThat(t.rows()).containsExactly("b");
  }

  @Test
  void anUpdateOfAnotherFileIsNoObstacle() {
    TestTable t = lake.create(3);
    DataFile twice = t.file("a");
    DataFile other = t.file("b=1");
    t.append(twice, other);
    t.append(twice);
    t.commit(t.delta(t.deleteFirstRows(other), t.file("b=2")));

    lake.run(REPAIR).exits(0);

    assertThat(t.rows()).containsExactly("a", "b=2");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void refusesAfterAnUpdateOfDoubledRows(int version) {
    TestTable t = lake.create(version);
    DataFile twice = t.file("a=1", "b=1");
    t.append(twice);
    t.append(twice);
    t.commit(t.delta(t.deleteFirstRows(twice), t.file("a=2", "a=2")));

    assertRefuses(t, REPAIR, "an update that read the doubled rows");
  }

  @Test
  void refusesARepeatWhoseDeletesAreNew() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    // Without its second listing, the row would be gone.
    t.commit(t.delta(List.of(t.deleteKeys("a")), twice));

    assertRefuses(t, REPAIR, "has delete files, and only 1 of its 2 files are surplus");
  }

  @Test
  void refusesRepeatedEqualityDeletesThatCompactionHasApplied() {
    TestTable t = lake.create(2);
    DataFile file = t.file("a=1");
    List<DeleteFile> deletes = List.of(t.deleteKeys("a"));
    DataFile newer = t.file("a=2", "b=2");
    t.stock("job", 1, t.delta(deletes, file));
    t.stock("job", 2, t.delta(List.of(t.deleteKeys("a", "b")), newer));
    t.stock("job", 1, t.delta(deletes, file));
    long compaction = t.compact(List.of(newer), "b=2");

    assertRefuses(t, REPAIR, "repeated equality deletes", "snapshot " + compaction);
  }

  @Test
  void refusesRepeatedDeletesWhoseHistoryHasExpired() {
    TestTable t = lake.create(2);
    DataFile file = t.file("a");
    List<DeleteFile> deletes = List.of(t.deleteKeys("a"));
    t.stock("job", 1, t.delta(deletes, file));
    t.stock("job", 1, t.delta(deletes, file));
    t.append(t.file("b"));
    t.expire(TestTable.Cleanup.REACHABLE);

    assertRefuses(t, REPAIR, "has expired");
  }

  @Test
  void refusesWhenCompactionHasCopiedSomeOfTheSurplus() {
    TestTable t = lake.create(2);
    DataFile compacted = t.file("a");
    DataFile left = t.file("b");
    t.append(compacted, left);
    t.append(compacted, left);
    long compaction = t.compact(List.of(compacted), "a", "a");

    assertRefuses(t, REPAIR, "compaction in snapshot " + compaction + " read 1 file twice");
  }

  @Test
  void refusesAFileThatCameBackAfterCompaction() {
    TestTable t = lake.create(2);
    DataFile file = t.file("a");
    t.append(file);
    long compaction = t.compact(List.of(file), "a");
    t.append(file);

    assertRefuses(
        t, REPAIR, "snapshot " + compaction + " removed 1 file that the branch still lists");
  }

  @Test
  void aDoubledFileThatWasDeletedOutrightIsNoObstacle() {
    TestTable t = lake.create(2);
    DataFile deleted = t.file("a");
    DataFile left = t.file("b");
    t.append(deleted, left);
    t.append(deleted, left);
    t.commit(t.table().newDelete().deleteFile(deleted.location()));

    lake.run(REPAIR).exits(0);

    t.expire(TestTable.Cleanup.INCREMENTAL);
    assertThat(t.rows()).containsExactly("b");
  }

  @Test
  void refusesListingsThatDiffer() {
    TestTable t = lake.create(2);
    DataFile file = t.file("a");
    t.append(file);
    t.append(DataFiles.builder(t.table().spec()).copy(file).withRecordCount(2).build());

    assertRefuses(t, REPAIR, "differ in their rows or size");
  }

  @Test
  void refusesAnUnreadableCurrentSnapshot() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice);
    t.append(t.file("b"));
    t.table()
        .io()
        .deleteFile(t.table().currentSnapshot().allManifests(t.table().io()).get(0).path());

    assertRefuses(t, REPAIR, "the current snapshot cannot be read: a manifest is missing");
  }

  @Test
  void refusesWhenACompactionCannotBeRead() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    DataFile other = t.file("b");
    t.append(twice, other);
    long compaction = t.compact(List.of(other), "b");
    t.append(twice);
    t.table().io().deleteFile(t.table().snapshot(compaction).manifestListLocation());

    assertRefuses(t, REPAIR, "snapshot " + compaction + " removed files, and nothing shows which");
  }

  @Test
  void refusesAnEncryptedTable() {
    TestTable t = lake.create(3);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice);
    t.table().updateProperties().set(TableProperties.ENCRYPTION_TABLE_KEY, "key").commit();

    assertRefuses(t, REPAIR, "encrypted");
  }
}
