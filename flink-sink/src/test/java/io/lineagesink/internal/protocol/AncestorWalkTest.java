package io.lineagesink.internal.protocol;

import static io.lineagesink.testing.TableBuilder.AUDIT;
import static io.lineagesink.testing.TableBuilder.LINEAGE;
import static io.lineagesink.testing.TableBuilder.MAIN;
import static io.lineagesink.testing.TableBuilder.stamp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.testing.TableBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AncestorWalkTest {
  private static final Map<String, String> ROOT =
      Map.of("added-data-files", "2", "total-data-files", "2");

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theNewestMatchIsTheHead(int version) {
    TableBuilder table = new TableBuilder(version);
    assertThat(table.head()).isEqualTo("NONE");
    assertThat(table.foreign(1).head()).isEqualTo("NONE");
    assertThat(table.ours(2, 1).ours(3, 2).foreign(4).head()).isEqualTo("2 SNAPSHOT");
    assertThat(table.withoutReceipt().head()).isEqualTo("2 SNAPSHOT");
  }

  @Test
  void anotherLineageOperatorTableOrBranchDoesNotMatch() {
    TableBuilder table = new TableBuilder(2).ours(1, 1);
    long id = 2;
    for (Summary other :
        List.of(
            new Summary(new Lineage("b".repeat(32), "operator"), MAIN, 0, stamp(1, 9), null),
            new Summary(new Lineage(LINEAGE.id(), "other"), MAIN, 0, stamp(1, 9), null),
            new Summary(LINEAGE, new Target("db.other", "main"), 0, stamp(1, 9), null),
            new Summary(LINEAGE, AUDIT, 0, stamp(1, 9), null))) {
      table.add(id, "main", id - 1, other.toProperties(id, "job", 1));
      id++;
    }
    assertThat(table.head()).isEqualTo("1 SNAPSHOT");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theReceiptOutlivesExpiry(int version) {
    TableBuilder table = new TableBuilder(version).ours(1, 1).ours(2, 2).foreign(3).foreign(4);
    assertThat(table.expire(1L, 2L).head()).isEqualTo("2 TRACED");
    assertThat(table.expire(3L).head()).isEqualTo("2 RECEIPT");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theWalkOutranksTheReceipt(int version) {
    TableBuilder table = new TableBuilder(version).foreign(1).ours(2, 1).ours(3, 2);
    assertThat(table.set("main", 2).head()).isEqualTo("1 SNAPSHOT");
    assertThat(table.set("main", 1).foreign(4).head()).isEqualTo("NONE");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aRollbackIntoExpiredHistoryIsUnknown(int version) {
    TableBuilder table = new TableBuilder(version).ours(1, 1).foreign(2).foreign(3).ours(4, 2);
    assertThat(table.set("main", 2).expire(1L).head()).isEqualTo("UNKNOWN");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aDanglingParentCountsAsMet(int version) {
    TableBuilder table = new TableBuilder(version).foreign(1).ours(2, 1).set("main", 1).foreign(3);
    assertThat(table.expire(1L, 2L).head()).isEqualTo("NONE");
  }

  @Test
  void aLowerSequenceNumberPassesAPositionThatCannotBeTraced() {
    TableBuilder table = new TableBuilder(2).foreign(1).foreign(2).ours(3, 1).set("main", 1);
    assertThat(table.expire(2L, 3L).head()).isEqualTo("NONE");
  }

  @Test
  void aNullParentDoesNotProveARoot() {
    TableBuilder table = new TableBuilder(2).ours(1, 1);
    assertThat(
            table
                .add(2, "main", null, Map.of("added-data-files", "1", "total-data-files", "2"))
                .head())
        .isEqualTo("1 RECEIPT");
    Map<String, String> compaction =
        Map.of("added-data-files", "1", "total-data-files", "1", "deleted-data-files", "2");
    assertThat(table.add(3, "main", null, compaction).head()).isEqualTo("1 RECEIPT");
  }

  @Test
  void aRootWithoutInheritedFilesShowsThatTheBranchStartedOver() {
    TableBuilder table = new TableBuilder(2).ours(1, 1).add(2, "main", null, ROOT).foreign(3);
    assertThat(table.head()).isEqualTo("UNKNOWN");
    assertThat(table.expire(1L).head())
        .as("it may have been emptied instead")
        .isEqualTo("1 RECEIPT");
  }

  @Test
  void behindNessiesRestEndpointARootAloneShowsItButNotOnceAnotherFollows() {
    TableBuilder table = new TableBuilder(2).property("nessie.catalog.content-id", "x").ours(1, 1);
    assertThat(table.add(2, "main", null, ROOT).expire(1L).head()).isEqualTo("UNKNOWN");

    Map<String, String> append = Map.of("added-data-files", "1", "total-data-files", "3");
    assertThat(table.add(3, "main", null, append).expire(2L).head()).isEqualTo("1 RECEIPT");
    Map<String, String> afterOurDeletes =
        Map.of("added-data-files", "1", "total-data-files", "1", "total-delete-files", "1");
    assertThat(table.add(4, "main", null, afterOurDeletes).expire(3L).head())
        .isEqualTo("1 RECEIPT");
  }

  @Test
  void anEmptiedBranchWithAParentHasNotStartedOver() {
    TableBuilder table =
        new TableBuilder(2).ours(1, 1).foreign(2).foreign(3).add(4, "main", 3L, ROOT);
    assertThat(table.expire(2L, 3L).head()).isEqualTo("1 RECEIPT");
  }

  @Test
  void aMissingBranchIsWalkedFromMain() {
    TableBuilder table = new TableBuilder(2).ours(1, 1);
    assertThat(table.head(AUDIT)).isEqualTo("NONE");
    assertThat(table.ours(2, AUDIT, 0, stamp(1, 1)).drop("audit").head(AUDIT)).isEqualTo("NONE");
    assertThat(table.set("main", 2).head(AUDIT))
        .as("merged before the drop")
        .isEqualTo("1 SNAPSHOT");
    assertThat(table.foreign(3).foreign(4).expire(1L, 2L, 3L).head(AUDIT)).isEqualTo("UNKNOWN");
  }

  @Test
  void aTableWithoutSnapshotsButWithAReceiptIsUnknown() {
    assertThat(new TableBuilder(2).ours(1, 1).drop("main").head()).isEqualTo("UNKNOWN");
  }

  private static TableBuilder pick(TableBuilder table, long id, long parent, long source) {
    return table.add(id, "main", parent, Map.of("source-snapshot-id", Long.toString(source)));
  }

  /** Runs 1 and 2 have each made a second commit, and run 3 a third on that of run 2. */
  @Test
  void aPickFollowsOnlyTheCommitThatItWasMadeOn() {
    TableBuilder table = new TableBuilder(2).ours(1, 1).ours(2, 2).set("main", 1).foreign(3);
    table.ours(4, MAIN, 0, stamp(2, 2)).foreign(5).ours(6, MAIN, 0, stamp(3, 3));

    assertThat(pick(table, 7, 2, 6).head()).isEqualTo("2 SNAPSHOT");
    assertThat(table.evidence().stray().stamp()).isEqualTo(stamp(3, 3));
    assertThat(pick(pick(table, 8, 1, 4), 9, 8, 6).head()).isEqualTo("3 SNAPSHOT");
    assertThat(table.evidence().stray()).isNull();
  }

  @Test
  void aPickWhosePredecessorHasExpiredStandsUnlessANamelessOneWasLeftOut() {
    TableBuilder table = new TableBuilder(2).ours(1, 1).foreign(2).foreign(3).foreign(4);
    table.ours(5, 2).expire(1L, 2L);
    assertThat(pick(table, 6, 3, 5).head()).isEqualTo("2 SNAPSHOT");

    table.expire(5L).ours(7, 3);
    assertThat(pick(table, 8, 3, 7).head()).isEqualTo("UNKNOWN");
  }

  @Test
  void theLatestOfSeveralPicksOutOfTurnCounts() {
    TableBuilder table = new TableBuilder(2).ours(1, 1).ours(2, 2).ours(3, 3).ours(4, 4);
    pick(pick(table, 5, 1, 4), 6, 5, 3);
    assertThat(table.evidence().stray().stamp()).isEqualTo(stamp(1, 4));

    assertThat(pick(table, 7, 6, 2).head()).isEqualTo("2 SNAPSHOT");
    assertThat(table.evidence().stray().stamp()).isEqualTo(stamp(1, 4));
  }

  @Test
  void parentIdsInACircleEndTheWalk() {
    TableBuilder table = new TableBuilder(1).add(1, "main", 2L, Map.of()).foreign(2);
    assertThat(table.head()).isEqualTo("NONE");
    assertThat(Ancestry.ids(table.metadata, 2L)).containsExactly(2L, 1L);
  }

  @Test
  void walksFromSeveralSnapshotsAgreeWithSingleOnes() {
    TableBuilder table =
        new TableBuilder(2).foreign(1).ours(2, 1).foreign(3).foreign(4).ours(5, 2).foreign(6);
    Receipt receipt = table.evidence().receipt();
    AncestorWalk shared = new AncestorWalk(table.metadata, LINEAGE, MAIN, receipt);
    for (long id : List.of(3L, 4L, 6L, 1L, 5L, 2L, 4L)) {
      assertThat(shared.evidenceFrom(id))
          .isEqualTo(new AncestorWalk(table.metadata, LINEAGE, MAIN, receipt).evidenceFrom(id));
    }
    assertThat(shared.snapshotsOf(Set.of(stamp(1, 1), stamp(1, 7))))
        .isEqualTo(Map.of(stamp(1, 1), 2L));
  }

  @Test
  void aDamagedSummaryOfOursIsAnErrorButAnothersIsNot() {
    TableBuilder table = new TableBuilder(2).add(1, "main", null, Map.of("lineage.id", "theirs"));
    assertThat(table.head()).isEqualTo("NONE");
    table.add(2, "main", 1L, Map.of("lineage.id", LINEAGE.id()));
    assertThatThrownBy(table::head)
        .hasMessageContainingAll("snapshot 2", "flink.operator-id is missing");
    assertThat(Summary.of(table.foreign(3).metadata.snapshot(3))).isNull();
  }
}
