package io.lineagesink.internal.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.api.CommitListener;
import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.table.IcebergFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the committer's events do to the metrics, and how they reach the listener. */
class ObserversTest {
  private static final String STOCK = "IcebergFilesCommitter.table.lake.a.";

  private final RecordedMetrics group = new RecordedMetrics();
  private final AtomicLong nanos = new AtomicLong();
  private final SinkMetrics metrics = new SinkMetrics(group, 2, nanos::get);
  private final List<Landed> changes = new ArrayList<>();
  private final Observers observers = new Observers(metrics, changes::add);

  @ParameterizedTest
  @CsvSource({"COMMITTED, 1, 0", "ANSWER_LOST, 1, 1", "FOUND, 0, 1"})
  void aCommitCountsOnlyInTheAttemptThatMadeIt(Landed.How how, int made, int recognised) {
    observers.opened("a", "lake.a");
    observers.landed(landed("a", how), Duration.ofMillis(40));

    for (String scope : List.of("lineage.", "lineage.table.lake.a.")) {
      assertThat(group.value(scope + "commits")).isEqualTo(made);
      assertThat(group.value(scope + "recognisedCommits")).isEqualTo(recognised);
      assertThat(group.value(scope + "lastCommitDurationMs")).isEqualTo(made * 40L);
    }
    assertThat(group.value("successfulCommittables")).isEqualTo(made);
    assertThat(group.value("alreadyCommittedCommittables")).isEqualTo(1 - made);
    assertThat(group.value(STOCK + "committedDataFilesRecordCount")).isEqualTo(made * 7L);
    assertThat(changes).hasSize(1);
  }

  @Test
  void tablesPastTheLimitCountOnlyInTheTotals() {
    for (String table : List.of("a", "b", "a", "c")) {
      observers.opened(table, "lake." + table);
      observers.retried(table);
      observers.unknownOutcome(table);
    }

    assertThat(group.all().keySet())
        .anyMatch(name -> name.contains("lake.b"))
        .noneMatch(name -> name.contains("lake.c"));
    assertThat(group.value("lineage.table.lake.a.retries")).isEqualTo(2);
    assertThat(group.value("lineage.retries")).isEqualTo(4);
    assertThat(group.value("retriedCommittables")).isEqualTo(4);
    assertThat(group.value("lineage.unknownOutcomes")).isEqualTo(4);
  }

  @Test
  void aStuckTableAgesAlone() {
    metrics.update(List.of(pending("a")));
    pass(3);
    metrics.update(List.of(pending("a"), pending("b")));
    // As in a restore, where the state is read before any table.
    observers.opened("a", "lake.a");
    observers.opened("b", "lake.b");
    pass(2);

    assertThat(group.value("totalCommittables")).isEqualTo(2);
    assertThat(group.value("pendingCommittables")).isEqualTo(2);
    assertThat(group.value("lineage.oldestPendingAgeMs")).isEqualTo(5000);
    assertThat(group.value("lineage.table.lake.b.oldestPendingAgeMs")).isEqualTo(2000);

    observers.landed(landed("a", Landed.How.COMMITTED), Duration.ofMillis(40));

    assertThat(group.value("lineage.pendingCommits")).isEqualTo(1);
    assertThat(group.value("lineage.oldestPendingAgeMs")).isEqualTo(2000);
    assertThat(group.value("lineage.table.lake.a.pendingCommits")).isZero();
    assertThat(group.value("lineage.table.lake.a.oldestPendingAgeMs")).isZero();
  }

  @Test
  void anIdleTableIsUpToDateAndAStuckOneIsNot() {
    observers.opened("a", "lake.a");
    pass(9);
    metrics.update(List.of());
    pass(2);
    metrics.update(List.of(pending("a")));

    assertThat(group.value(STOCK + "elapsedSecondsSinceLastSuccessfulCommit")).isEqualTo(2);
  }

  @Test
  void aFailingListenerIsCountedAndNotCalledAgain() {
    List<String> heard = new ArrayList<>();
    CommitListener failing =
        commit -> {
          heard.add(commit.id());
          throw new IOException("down");
        };

    observers
        .guard(failing, new Lineage("id", "operator"))
        .accept(
            new Announcement(
                new Target("a/b", "main"), new Stamp("00000000000000aa", 1), 1L, null, 7, false));

    assertThat(heard).containsExactly("id/a%2Fb/main/00000000000000aa:1");
    assertThat(group.value("lineage.listenerFailures")).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"ABANDONED, 1, 0", "DROPPED, 0, 1"})
  void aCommitThatIsGivenUpIsCountedAndNoLongerPending(
      Action.Loss loss, int abandoned, int dropped) {
    observers.opened("a", "lake.a");
    metrics.update(List.of(pending("a")));

    observers.givenUp(committable("a"), loss);

    for (String scope : List.of("lineage.", "lineage.table.lake.a.")) {
      assertThat(group.value(scope + "abandonedCommits")).isEqualTo(abandoned);
      assertThat(group.value(scope + "droppedCommits")).isEqualTo(dropped);
      assertThat(group.value(scope + "pendingCommits")).isZero();
    }
    assertThat(group.value("failedCommittables")).isEqualTo(1);
  }

  @Test
  void heldBranchesAreCountedUntilTheyGoOn() {
    observers.opened("a", "lake.a");
    for (Target target :
        List.of(new Target("a", "main"), new Target("a", "audit"), new Target("b", "main"))) {
      observers.held(target, true);
    }
    observers.held(new Target("a", "main"), false);

    assertThat(group.value("lineage.heldTargets")).isEqualTo(2);
    assertThat(group.value("lineage.table.lake.a.heldTargets")).isEqualTo(1);
  }

  private void pass(int seconds) {
    nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }

  private static TargetState pending(String table) {
    Committable committable = committable(table);
    return TargetState.pinned(committable.target(), "uuid", 0).withPending(List.of(committable));
  }

  private static Landed landed(String table, Landed.How how) {
    return new Landed(committable(table), 1L, how);
  }

  private static Committable committable(String table) {
    DataFile file =
        DataFiles.builder(PartitionSpec.unpartitioned())
            .withPath("d.parquet")
            .withFileSizeInBytes(100)
            .withRecordCount(7)
            .build();
    return new Committable(
        new Lineage("id", "operator"),
        new Target(table, "main"),
        0,
        new Stamp("00000000000000aa", 1),
        null,
        1,
        null,
        Committable.Mode.ADD,
        List.of(IcebergFiles.toPending(file)),
        null);
  }
}
