package io.lineagesink.internal.protocol;

import static io.lineagesink.testing.TableBuilder.AUDIT;
import static io.lineagesink.testing.TableBuilder.LINEAGE;
import static io.lineagesink.testing.TableBuilder.MAIN;
import static io.lineagesink.testing.TableBuilder.committable;
import static io.lineagesink.testing.TableBuilder.stamp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.testing.PendingFiles;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InvariantsTest {

  @Test
  void eachPartOfASubmissionMakesAnotherLineage() {
    assertThat(
            Stream.of(
                    Lineage.fresh("ab", "c", "d"),
                    Lineage.fresh("a", "bc", "d"),
                    Lineage.fresh("ab", "x", "d"),
                    Lineage.fresh("ab", "c", "x"))
                .map(Lineage::id))
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[0-9a-f]{32}"));
  }

  @Test
  void pendingCommitsMustFormAChain() {
    assertThatThrownBy(() -> committable(MAIN, 0, stamp(1, 3), stamp(1, 1)))
        .hasMessageContaining("cannot follow");
    List<Committable> second = List.of(committable(MAIN, 0, stamp(1, 2), stamp(1, 1)));
    assertThatThrownBy(
            () -> new TargetState(MAIN, "uuid", 0, 0, stamp(2, 1), second, Findings.NONE))
        .hasMessageContaining("no chain");
    assertThatThrownBy(
            () -> new TargetState(AUDIT, "uuid", 0, 0, stamp(1, 1), second, Findings.NONE))
        .hasMessageContaining("no chain");
  }

  @Test
  void aLedgerHoldsNothingOfALaterEpoch() {
    TargetState pinned = TargetState.pinned(MAIN, "uuid", 1);
    TargetState later = pinned.withPending(List.of(committable(MAIN, 2, stamp(1, 1), null)));
    assertThatThrownBy(() -> ledger(1, later)).hasMessageContaining("later epoch");
    assertThatThrownBy(() -> ledger(0, pinned)).hasMessageContaining("later epoch");
    assertThatThrownBy(() -> new TargetState(MAIN, "uuid", 1, 2, null, List.of(), Findings.NONE))
        .hasMessageContaining("later epoch");
    assertThatThrownBy(() -> ledger(-1)).hasMessageContaining("negative");
  }

  @Test
  void aLedgerHoldsATargetOnceForEachTable() {
    TargetState state = TargetState.pinned(MAIN, "uuid", 0);
    assertThat(ledger(0, state, TargetState.pinned(MAIN, "other", 0)).targets()).hasSize(2);
    assertThatThrownBy(() -> ledger(0, state, TargetState.pinned(MAIN, "UUID", 0)))
        .hasMessageContaining("listed twice");
  }

  private static Ledger ledger(int epoch, TargetState... targets) {
    return new Ledger(LINEAGE, epoch, null, List.of(targets), List.of());
  }

  @Test
  void onlyDataFilesCountAsRowsAndAVectorIsPartOfItsFile() {
    PendingFile data = PendingFiles.data("d", 0, 7);
    PendingFile vector = PendingFiles.deletionVector("v", 0, "d");
    assertThat(
            new Committable(
                    LINEAGE,
                    MAIN,
                    0,
                    stamp(1, 1),
                    null,
                    1,
                    null,
                    Committable.Mode.ADD,
                    List.of(data, vector),
                    null)
                .rowCount())
        .isEqualTo(7);
    assertThat(List.of(data.contentSize(), vector.contentSize())).containsExactly(100L, 40L);
  }

  @Test
  void namesCannotDriveATerminal() {
    assertThat(new Target("a\nb", "\u001b[2J")).hasToString("a\\u000ab (\\u001b[2J)");
    assertThat(Text.excerpt("x".repeat(120))).hasSize(120);
    assertThat(Text.excerpt("x".repeat(121))).endsWith("x...");
  }
}
