package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.internal.protocol.StoredState;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.Text;
import io.lineagesink.testing.CapturedLog;
import io.lineagesink.testing.PendingFiles;
import io.lineagesink.testing.TestSink;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A refusal starts with what happened and what to do. */
class RefusalTextTest extends SinkCase {
  private static final StoredState SAVEPOINT = new StoredState(1, "s3://b/it's old", true);
  private static final String QUOTED = "'s3://b/it'\\''s old'";

  private TestSink restoring(byte[] state) {
    TestSink job = setup.build(state);
    job.engine.storedAt(SAVEPOINT);
    job.engine.start();
    job.machine.run(Duration.ZERO);
    return job;
  }

  private static void checkpoint(TestSink job, String path) throws InterruptedException {
    job.engine.storedAt(new StoredState(7, path, false));
    job.checkpoint();
  }

  private byte[] olderThan(List<Target> targets) throws InterruptedException {
    TestSink job = setup.start(null);
    targets.forEach(target -> job.write(target, 1));
    byte[] savepoint = job.barrier();
    targets.forEach(target -> job.write(target, 2));
    job.barrier();
    job.complete();
    return savepoint;
  }

  private List<Target> tables(int count) {
    List<Target> targets =
        IntStream.range(0, count).mapToObj(i -> new Target("db.t" + i, "main")).toList();
    targets.forEach(target -> catalog.create(target.table(), 2));
    return targets;
  }

  @Test
  void manyTablesLeaveTheTextShortWithItsStepsOnTop() throws Exception {
    TestSink job = restoring(olderThan(tables(120)));

    try (CapturedLog log = new CapturedLog()) {
      String text = refusal(job::settle);

      assertThat(text).hasSizeLessThan(3500).contains("and 115 more in the TaskManager's log");
      assertThat(String.join("\n", text.lines().limit(9).toList()))
          .startsWith("Cannot commit to db.t0 (main): the table holds this job's commit 2")
          .contains(
              "one of 120 refused",
              "The state to restore is " + QUOTED + "\n",
              "\n    lineage-cli rewind --apply --savepoint " + QUOTED + "\n",
              "lineage.accept-rewind=")
          .endsWith("\n    lineage-cli check --savepoint " + QUOTED);
      assertThat(log.lines).anyMatch(line -> line.contains("set db.t99 (main) to snapshot"));
    }
  }

  @Test
  void aLongListOfCommitsIsCutAndLogged() throws Exception {
    TestSink job = setup.start(null);
    tables(100).forEach(target -> job.write(target, 1));
    job.barrier();
    network.otherwise =
        request -> {
          throw forbidden();
        };

    try (CapturedLog log = new CapturedLog()) {
      assertThatThrownBy(job::complete)
          .hasMessageEndingWith("more in the TaskManager's log")
          .hasMessageNotContaining("db.t99 (main), commit 1");
      assertThat(log.lines).anyMatch(line -> line.contains("db.t99 (main), commit 1"));
    }
  }

  @Test
  void aRefusedRestoreNamesItsSavepointThoughCheckpointsCompletedDuringTheCheck() throws Exception {
    TestSink job = restoring(olderThan(List.of(ORDERS)));
    checkpoint(job, "/chk-7");

    assertThat(refusal(job::settle)).contains(QUOTED).doesNotContain("chk-7", "--partial");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void commitsToGiveUpAreOfTheNewestStateThatIsKept(boolean retained) throws Exception {
    TestSink first = setup.start(null);
    first.write(ORDERS, 1);
    byte[] state = first.barrier();
    catalog.drop(ORDERS.table());
    TestSink job = restoring(state);
    checkpoint(job, retained ? "/chk-7" : null);

    assertThat(refusal(job::settle))
        .endsWith("] (may have landed)")
        .contains("check --savepoint " + (retained ? "/chk-7" : QUOTED))
        .doesNotContain("lineage-cli rewind");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRunningJobNamesItsLastCheckpoint(boolean retained) throws Exception {
    byte[] savepoint = idleState(ORDERS);
    TestSink job = restoring(savepoint);
    setup.start(savepoint).commit(ORDERS, 2);
    job.write(ORDERS, 3);
    checkpoint(job, retained ? "/chk-7" : null);

    assertThat(refusal(job::settle))
        .contains(retained ? "restore is /chk-7\n" : "restore is checkpoint 7\n")
        .contains("--apply --savepoint " + (retained ? "/chk-7" : "PATH"))
        .doesNotContain("--savepoint " + QUOTED)
        .matches(text -> text.contains("It was started from " + QUOTED + "\n") != retained);
  }

  @Test
  void aRewindBesideCommitsThatCannotBeMadeIsPartial() throws Exception {
    byte[] savepoint = olderThan(List.of(ORDERS, USERS));
    catalog.drop(USERS.table());

    assertThat(refusal(restoring(savepoint)::settle))
        .contains(QUOTED + " --partial\n", "lineage.abandon-pending=");
  }

  @Test
  void withoutARetainedSnapshotNoRewindIsOffered() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    long first = setup.tip(ORDERS).snapshotId();
    byte[] savepoint = job.barrier();
    job.commit(ORDERS, 2);
    tools.expireOnly(first);

    assertThat(refusalOnRestore(savepoint))
        .contains("no exact way on: no retained snapshot of db.orders (main)")
        .doesNotContain("lineage-cli rewind");
  }

  @ParameterizedTest
  @ValueSource(strings = {"empty", "with rows", "dropped first", "rolled back"})
  void createOrReplaceIsCalledThat(String how) throws Exception {
    addByHand(List.of(PendingFiles.data("memory:/before", 0, 5)));
    long before = setup.tip(ORDERS).snapshotId();
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    job.write(ORDERS, 2);
    job.barrier();
    switch (how) {
      case "rolled back" -> setMain(before);
      case "dropped first" -> catalog.create(ORDERS.table(), 2);
      default -> {
        var table = catalog.get(ORDERS.table());
        catalog.put(
            ORDERS.table(),
            table.buildReplacement(
                table.schema(),
                table.spec(),
                table.sortOrder(),
                table.location(),
                java.util.Map.of()));
      }
    }
    if (how.equals("with rows")) {
      addByHand(List.of(PendingFiles.data("memory:/after", 0, 6)));
    }

    assertThat(
            refusal(job::complete).lines().findFirst().orElseThrow().contains("CREATE OR REPLACE"))
        .isEqualTo(!how.equals("rolled back"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"db.t", "", "a b", "it's", "$HOME `id` *", "~", "a\nb\\n'", "#x;y"})
  void theShellTakesAQuotedWordAsItIs(String word) throws Exception {
    String quoted = Text.forShell(word);
    Process shell = new ProcessBuilder("bash", "-c", "printf '[%s]' " + quoted).start();

    assertThat(new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .isEqualTo("[" + word + "]");
    assertThat(quoted).hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"accept-rewind", "abandon-pending"})
  void aTokenThatNamesManyTablesIsLeftToTheToolAndTheLog(String option) throws Exception {
    List<Target> targets = tables(150);
    TestSink first = setup.start(null);
    targets.forEach(target -> first.write(target, 1));
    first.checkpoint();
    targets.forEach(target -> first.write(target, 2));
    byte[] state = first.barrier();
    for (Target target : targets) {
      if (option.equals("accept-rewind")) {
        catalog.edit(target.table(), table -> table.removeRef("main"));
      } else {
        catalog.drop(target.table());
      }
    }

    try (CapturedLog log = new CapturedLog()) {
      String text = refusal(restoring(state)::settle);
      assertThat(text.substring(0, text.indexOf("Details:")))
          .hasSizeLessThan(1500)
          .contains("lineage." + option + " set to the token", "lineage-cli check --savepoint");
      assertThat(token(option, String.join("\n", log.lines)).split("-")).hasSizeGreaterThan(150);
    }
  }

  @Test
  void manyCommitsWithoutFilesLeaveTheFirstLineShort() throws Exception {
    TestSink first = setup.start(null);
    for (int i = 0; i < 40; i++) {
      first.write(ORDERS, 1);
      first.barrier();
    }
    byte[] state = first.barrier();
    first.ledger().targets().get(0).pending().stream()
        .flatMap(commit -> commit.paths().stream())
        .forEach(catalog.storage()::deleteFile);

    assertThat(refusal(restoring(state)::settle).lines().findFirst().orElseThrow())
        .contains("pending commit 1 has files that no longer exist", "and 36 more")
        .hasSizeLessThan(600);
  }
}
