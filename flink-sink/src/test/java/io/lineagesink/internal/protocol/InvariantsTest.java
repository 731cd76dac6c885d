package io.lineagesink.internal.protocol;

import static io.lineagesink.internal.protocol.TableBuilder.AUDIT;
import static io.lineagesink.internal.protocol.TableBuilder.LINEAGE;
import static io.lineagesink.internal.protocol.TableBuilder.MAIN;
import static io.lineagesink.internal.protocol.TableBuilder.committable;
import static io.lineagesink.internal.protocol.TableBuilder.stamp;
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
    assertThatThrownBy(() -> new TargetState(MAIN, "uuid", 0, stamp(2, 1), second))
        .hasMessageContaining("no chain");
    assertThatThrownBy(() -> new TargetState(AUDIT, "uuid", 0, stamp(1, 1), second))
        .hasMessageContaining("no chain");
  }

  @Test
  void aLedgerHoldsNothingOfALaterEpoch() {
    Ledger ledger = new Ledger(LINEAGE, 1, null);
    TargetState later =
        new TargetState(MAIN, "uuid", 0, null, List.of(committable(MAIN, 2, stamp(1, 1), null)));
    assertThatThrownBy(() -> ledger.put(later)).hasMessageContaining("later epoch");
    assertThatThrownBy(() -> ledger.put(new TargetState(MAIN, "uuid", 2, null, List.of())))
        .hasMessageContaining("later epoch");
    assertThatThrownBy(() -> ledger.takeOver(1)).hasMessageContaining("not above");
    assertThatThrownBy(() -> new Ledger(LINEAGE, -1, null)).hasMessageContaining("negative");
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
                    List.of(data, vector))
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
