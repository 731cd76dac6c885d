package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.cli.internal.writers.Snapshots;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How a change fares with a catalog that misleads it, and with other writers. */
class CommitFaultTest extends LakeCase {
  private static final String REPAIR = "repair db.t --apply";

  private TestTable t;
  private DataFile twice;

  @BeforeEach
  void damageTable() {
    t = lake.create(2);
    twice = t.file("a");
    t.append(twice);
    t.append(twice, t.file("b"));
  }

  private void assertRepairedOnce(int commitsSent, String... rows) {
    assertThat(lake.commits).hasValue(commitsSent);
    assertThat(t.metadata().snapshots()).filteredOn(Snapshots::isRepair).hasSize(1);
    assertThat(t.rows()).containsExactly(rows);
    lake.run("audit db.t").exits(0);
  }

  @Test
  void lostResponse() {
    lake.loseNextResponse();

    lake.run(REPAIR).exits(0).says("Done");

    assertRepairedOnce(1, "a", "b");
  }

  @Test
  void falseConflictWithAnotherCommitOnTop() {
    lake.onNextCommit(
        commit -> {
          commit.run();
          t.append(t.file("c"));
          throw new CommitFailedException("conflict");
        });

    lake.run(REPAIR).exits(0).says("Done");

    assertRepairedOnce(1, "a", "b", "c");
  }

  @Test
  void falseSuccess() {
    lake.onNextCommit(commit -> {});

    lake.run(REPAIR).exits(0).says("Done");

    assertRepairedOnce(2, "a", "b");
  }

  @Test
  void lateLanding() {
    lake.onNextCommit(
        late -> {
          lake.beforeNextCommit(late);
          throw new CommitStateUnknownException(new IOException("timed out"));
        });

    lake.run(REPAIR).exits(0).says("Done");

    assertRepairedOnce(2, "a", "b");
  }

  @Test
  void lostResponseAndThenNoAnswerAtAll() {
    lake.onNextCommit(
        commit -> {
          commit.run();
          lake.onLoad =
              () -> {
                throw new IllegalStateException("down");
              };
        });

    lake.run(REPAIR).fails("not confirmed", "safe to run this command again", "down");

    lake.onLoad = () -> {};
    lake.run(REPAIR).exits(0).says("Nothing to do");
    assertRepairedOnce(1, "a", "b");
  }

  @Test
  void givesUpOnACatalogThatRejectsEveryCommit() {
    lake.onCommit =
        commit -> {
          throw new org.apache.iceberg.exceptions.ForbiddenException("read only");
        };

    lake.run(REPAIR).fails("it did not land", "read only");

    assertThat(t.rows()).containsExactly("a", "a", "b");
  }

  @Test
  void aCommitInBetweenIsInspectedTooAndKnownManifestsAreNotReadAgain() {
    t.append(t.file("c"));
    String untouched = t.table().currentSnapshot().allManifests(t.table().io()).get(0).path();
    lake.beforeNextCommit(() -> t.append(twice, t.file("d")));

    lake.run(REPAIR).exits(0).says("2 surplus listings");

    assertThat(lake.opened).containsOnlyOnce(untouched);
    assertRepairedOnce(2, "a", "b", "c", "d");
  }

  @Test
  void aCompactionInBetweenEndsInARefusal() {
    lake.beforeNextCommit(() -> t.compact(List.of(twice), "a", "a"));

    lake.run(REPAIR).exits(1).says("Refused: compaction");

    assertThat(t.metadata().snapshots()).noneMatch(Snapshots::isRepair);
  }

  @Test
  void aRollbackInBetweenIsRespected() {
    lake.beforeNextCommit(() -> t.rollBack(t.table().currentSnapshot().parentId()));

    lake.run(REPAIR).exits(0).says("Nothing to do");

    assertThat(t.rows()).containsExactly("a");
  }

  @Test
  void aTableThatReplacedTheInspectedOneIsLeftAlone() {
    lake.beforeNextCommit(
        () -> {
          lake.catalog.dropTable(TableIdentifier.parse("db.t"), false);
          t = lake.create(2);
          t.append(twice);
          t.append(twice);
        });

    lake.run(REPAIR).exits(1).says("the table was replaced");

    assertThat(t.rows()).containsExactly("a", "a");
  }

  @Test
  void twoRepairsAtOnceCommitOne() {
    lake.beforeNextCommit(() -> lake.run(REPAIR).exits(0).says("Done"));

    lake.run(REPAIR).exits(0).says("Nothing to do");

    assertRepairedOnce(2, "a", "b");
  }
}
