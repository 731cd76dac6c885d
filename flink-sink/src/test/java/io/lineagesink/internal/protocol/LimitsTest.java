package io.lineagesink.internal.protocol;

import static io.lineagesink.testing.TableBuilder.AUDIT;
import static io.lineagesink.testing.TableBuilder.MAIN;
import static io.lineagesink.testing.TableBuilder.RUN;
import static io.lineagesink.testing.TableBuilder.committable;
import static io.lineagesink.testing.TableBuilder.stamp;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testing.TableBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limits of the guarantee that lie in the evidence, each shown from both sides. */
class LimitsTest {
  private static final Verdict PROCEED = new Verdict.Proceed();
  private static final Verdict ROLLED_BACK = new Verdict.Refuse(Verdict.Rewind.ROLLED_BACK);

  private static Verdict decide(TableBuilder table, int epoch, Stamp settled, Stamp... pending) {
    List<Committable> chain = new ArrayList<>();
    for (Stamp stamp : pending) {
      chain.add(
          committable(
              MAIN, 0, stamp, chain.isEmpty() ? settled : chain.get(chain.size() - 1).stamp()));
    }
    return new Decision(epoch, RUN, commit -> false)
        .decide(
            new TargetState(MAIN, "uuid", epoch, 0, settled, chain, Findings.NONE),
            table.evidence());
  }

  @Test
  void aRollbackFollowedByExpiryLooksLikeExpiry() {
    TableBuilder table =
        new TableBuilder(2).ours(1, 1).ours(2, 2).set("main", 1).foreign(3).foreign(4);
    assertThat(decide(table.expire(1L, 2L), 0, stamp(1, 2))).isEqualTo(ROLLED_BACK);
    assertThat(decide(table.expire(3L), 0, stamp(1, 2))).isEqualTo(PROCEED);
  }

  @Test
  void onFormatV1ExpiryBeforeTheRollbackHidesItToo() {
    IntFunction<TableBuilder> history =
        version ->
            new TableBuilder(version)
                .ours(1, 1)
                .foreign(2)
                .foreign(3)
                .ours(4, 2)
                .expire(1L, 3L)
                .set("main", 2);
    assertThat(decide(history.apply(2), 0, stamp(1, 2))).isEqualTo(ROLLED_BACK);
    assertThat(decide(history.apply(1), 0, stamp(1, 2))).isEqualTo(PROCEED);
  }

  @Test
  void aDroppedBranchThatIsMadeAgainFromExpiredHistoryLooksLikeExpiry() {
    TableBuilder table =
        new TableBuilder(2)
            .foreign(1)
            .ours(2, AUDIT, 0, stamp(1, 1))
            .foreign(3)
            .foreign(4)
            .drop("audit");
    assertThat(table.expire(1L, 3L).head(AUDIT)).isEqualTo("UNKNOWN");
    assertThat(table.set("audit", 4).head(AUDIT)).isEqualTo("1 RECEIPT");
  }

  @Test
  void withoutSnapshotAndReceiptAJobRefusesButAnOlderStateRepeats() {
    TableBuilder table = new TableBuilder(2).ours(1, 1).foreign(2).expire(1L);
    assertThat(decide(table, 0, null, stamp(1, 1))).isEqualTo(new Verdict.AlreadyCommitted(1));
    table.withoutReceipt();
    assertThat(decide(table, 0, stamp(1, 1))).isEqualTo(ROLLED_BACK);
    assertThat(decide(table, 0, null, stamp(1, 1))).isEqualTo(PROCEED);
    assertThat(decide(table, 1, null, stamp(1, 1))).isEqualTo(PROCEED);
  }

  @Test
  void aTakeoverDropsWhatTheRunListHasForgotten() {
    TableBuilder table = new TableBuilder(2);
    IntStream.rangeClosed(1, 16).forEach(run -> table.ours(run, MAIN, 0, stamp(run, run)));
    assertThat(decide(table, 1, null, stamp(99, 1))).isEqualTo(PROCEED);
    table.ours(17, MAIN, 0, stamp(17, 17));
    assertThat(decide(table, 1, null, stamp(99, 1))).isEqualTo(new Verdict.Drop());
  }

  @Test
  void afterARollbackIsUndoneOnlyItsFilesTellATakeoverOfACommit() {
    // Our first commit is rolled back, and 16 later runs push its run out of the run list.
    TableBuilder table = new TableBuilder(2).foreign(1).ours(2, 1).foreign(3).set("main", 1);
    IntStream.rangeClosed(1, 16).forEach(n -> table.ours(10 + n, MAIN, 0, stamp(10 + n, n)));
    assertThat(decide(table.set("main", 3), 1, null, stamp(1, 1)))
        .isEqualTo(new Verdict.AlreadyCommitted(1));
    assertThat(decide(table.expire(2L), 1, null, stamp(1, 1))).isEqualTo(PROCEED);
  }
}
