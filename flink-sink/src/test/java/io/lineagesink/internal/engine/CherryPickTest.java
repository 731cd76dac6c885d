package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.testing.TestSink;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Someone rolls a branch back, and picks some of the sink's commits into it again. */
class CherryPickTest extends SinkCase {
  @ParameterizedTest
  @CsvSource({
    "1,true,false,false",
    "2,true,false,false",
    "2,false,false,false",
    "2,true,true,false",
    "2,false,true,false",
    "2,false,false,true",
    "2,false,true,true"
  })
  void aCherryPickOfOurCommitIsThatCommit(
      int version, boolean pending, boolean originalExpires, boolean otherRun) throws Exception {
    catalog.create(ORDERS.table(), version);
    TestSink job = setup.start(null);
    byte[] state = job.commit(ORDERS, 100);
    long a = tools.tip("main").snapshotId();
    job = otherRun ? setup.start(state) : job;
    catalog.foreignCommit(ORDERS.table(), "main");
    state = job.commit(ORDERS, 100);
    long b = tools.tip("main").snapshotId();
    tools.setMain(a);
    long pick = tools.cherryPick(b).snapshotId();
    if (originalExpires) {
      tools.expireOnly(b);
    }

    TestSink restored = setup.start(pending ? state : job.barrier());
    restored.commit(ORDERS, 100);

    assertThat(setup.rows(ORDERS)).containsExactly(100L, 100L, 100L);
    assertThat(tools.tip("main").parentId()).isEqualTo(pick);
    assertThat(restored.events.landed).hasSize(pending ? 2 : 1);
  }

  /** Commits 1, 2 and 3 rows, rolls back to the first, and picks the third. */
  private byte[][] pickOnlyTheLast() throws InterruptedException {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    long first = tools.tip("main").snapshotId();
    byte[] early = job.barrier();
    job.write(ORDERS, 2);
    job.barrier();
    byte[] bothPending = job.commit(ORDERS, 3);
    long third = tools.tip("main").snapshotId();
    job.write(ORDERS, 4);
    byte[] late = job.barrier();
    tools.setMain(first);
    tools.cherryPick(third);
    return new byte[][] {early, bothPending, late};
  }

  @Test
  void aPickWithoutItsPredecessorIsCompletedInOneSwapIfBothArePending() throws Exception {
    byte[] state = pickOnlyTheLast()[1];
    network.drain();

    TestSink restored = setup.start(state);

    assertThat(network.requests).containsOnlyOnce("commit");
    assertThat(restored.events.landed)
        .extracting(Landed::how)
        .containsExactly(Landed.How.COMMITTED, Landed.How.FOUND);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aPickWithoutItsPredecessorHidesNeitherTheGapNorAnOldSavepoint() throws Exception {
    byte[][] states = pickOnlyTheLast();

    assertThat(refusalOnRestore(states[2])).contains("rolled back to this job's commit 1");
    assertThat(refusalOnRestore(states[0])).contains("a cherry-pick of this job's commit 3");
  }

  @Test
  void aPickDoesNotStandInForAnEarlierPickThatIsGone() throws Exception {
    long base = catalog.foreignCommit(ORDERS.table(), "main").snapshotId();
    TestSink job = setup.start(null);
    catalog.foreignCommit(ORDERS.table(), "main");
    for (long rows = 1; rows <= 2; rows++) {
      job.commit(ORDERS, rows);
      long ours = tools.tip("main").snapshotId();
      tools.setMain(base);
      tools.cherryPick(ours);
    }

    assertThat(refusal(() -> job.commit(ORDERS, 3))).contains("rolled back");
  }

  /** The second commit comes back on top of the pick of the third: made again, or picked too. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPickStillCountsBehindItsPredecessor(boolean picked) throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    long first = tools.tip("main").snapshotId();
    catalog.foreignCommit(ORDERS.table(), "main").snapshotId();
    job.write(ORDERS, 2);
    byte[] savepoint = job.barrier();
    byte[] bothPending = job.commit(ORDERS, 3);
    long second = tools.tip("main").parentId();
    long third = tools.tip("main").snapshotId();
    setMain(first);
    tools.cherryPick(third);
    if (picked) {
      tools.cherryPick(second);
    } else {
      setup.start(bothPending);
      assertThat(refusalOnRestore(savepoint)).contains("to snapshot " + first + " and");
      setMain(tools.tip("main").parentId());
    }
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);

    assertThat(refusalOnRestore(savepoint))
        .contains("a cherry-pick of this job's commit 3", "to snapshot " + first + " and");

    setMain(first);
    setup.start(savepoint).commit(ORDERS, 3);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  /** Its first commit is no longer recognised: it has lost its marks, or is a nameless pick. */
  @ParameterizedTest
  @CsvSource({"1,false", "2,false", "1,true", "2,true"})
  void aPickOfTheSecondCommitDoesNotHideTheLossOfTheFirst(int version, boolean nameless)
      throws Exception {
    catalog.create(ORDERS.table(), version);
    long base = catalog.foreignCommit(ORDERS.table(), "main").snapshotId();
    catalog.foreignCommit(ORDERS.table(), "main");
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    long first = tools.tip("main").snapshotId();
    if (nameless) {
      setMain(base);
      tools.cherryPick(first);
      tools.expireOnly(first);
    }
    job.commit(ORDERS, 2);
    long second = tools.tip("main").snapshotId();
    if (!nameless) {
      tools.strip(first, "lineage\\.[^\"]*");
    }
    setMain(base);
    tools.cherryPick(second);

    assertThat(refusal(() -> job.commit(ORDERS, 3))).contains("shows no commit of this job");
    assertThat(setup.rows(ORDERS)).containsExactly(2L);
  }

  /** Commits 1, 2 and 3 rows, and leaves a nameless pick of the second on the first. */
  private byte[][] leaveANamelessPick() throws InterruptedException {
    TestSink job = setup.start(null);
    byte[] early = job.commit(ORDERS, 1);
    long first = tools.tip("main").snapshotId();
    catalog.foreignCommit(ORDERS.table(), "main");
    job.write(ORDERS, 2);
    job.barrier();
    byte[] bothPending = job.commit(ORDERS, 3);
    long second = tools.tip("main").parentId();
    setMain(first);
    tools.cherryPick(second);
    tools.expireOnly(second);
    return new byte[][] {early, bothPending};
  }

  @Test
  void aNamelessPickStopsAnOldSavepointAndIsNoExactWay() throws Exception {
    byte[] savepoint = leaveANamelessPick()[0];
    long first = tools.tip("main").parentId();

    assertThat(refusalOnRestore(savepoint))
        .contains("snapshot " + tools.tip("main").snapshotId() + " is a cherry-pick of an expired")
        .contains("to snapshot " + first + " and");

    setMain(first);
    setup.start(savepoint).commit(ORDERS, 2);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L);
  }

  @Test
  void aNamelessPickStillCountsBehindAPickOfItsPredecessor() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    long first = tools.tip("main").snapshotId();
    byte[] savepoint = job.commit(ORDERS, 2);
    long second = tools.tip("main").snapshotId();
    job.commit(ORDERS, 3);
    long third = tools.tip("main").snapshotId();
    job.commit(ORDERS, 4);
    setMain(first);
    tools.cherryPick(third);
    tools.cherryPick(second);
    tools.expireOnly(third);

    assertThat(refusalOnRestore(savepoint)).contains("is a cherry-pick of an expired");
  }

  @Test
  void aNamelessPickOfAPendingCommitIsFoundByItsFiles() throws Exception {
    setup.start(leaveANamelessPick()[1]);

    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
  }

  /** It is older than the job, publishes an audited write, or no commit of the job is missing. */
  @ParameterizedTest
  @ValueSource(strings = {"older", "published", "none missing"})
  void anotherWritersNamelessPickStopsNothing(String why) throws Exception {
    Map<String, String> pick = new HashMap<>(Map.of("source-snapshot-id", "42"));
    if (why.equals("published")) {
      pick.put("published-wap-id", "audit-7");
    }
    catalog.foreignCommit(ORDERS.table(), "main");
    TestSink job = setup.start(null);
    if (!why.equals("older")) {
      job.commit(ORDERS, 1);
    }
    byte[] savepoint = job.barrier();
    long theirs = catalog.foreignCommit(ORDERS.table(), "main", pick).snapshotId();
    if (!why.equals("none missing")) {
      job.commit(ORDERS, 2);
      setMain(theirs);
    }

    setup.start(savepoint).commit(ORDERS, 2);

    assertThat(setup.rows(ORDERS)).containsOnlyOnce(2L);
  }

  @Test
  void aNamelessPickIsNotBlamedForWhatPlainExpiryExplains() throws Exception {
    TestSink job = setup.start(null);
    byte[] savepoint = job.commit(ORDERS, 1);
    job.commit(ORDERS, 2);
    catalog.foreignCommit(ORDERS.table(), "main");
    catalog.foreignCommit(ORDERS.table(), "main", Map.of("source-snapshot-id", "42"));
    tools.expire();

    assertThat(refusalOnRestore(savepoint)).contains("older savepoint").doesNotContain("cherry");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPickOfATakeoversCommitFencesAJobThatIsFurtherOn(boolean receiptRemoved) throws Exception {
    TestSink job = setup.start(null);
    byte[] savepoint = job.commit(ORDERS, 1);
    job.commit(ORDERS, 2);
    job.commit(ORDERS, 3);
    long third = tools.tip("main").snapshotId();
    catalog.foreignCommit(ORDERS.table(), "main");
    setup.acceptRewind = "always";
    setup.start(savepoint).commit(ORDERS, 4);
    long takeover = tools.tip("main").snapshotId();
    setMain(third);
    tools.cherryPick(takeover);
    if (receiptRemoved) {
      tools.resetProperties(Map.of());
    }

    String refusal = refusal(() -> job.commit(ORDERS, 4));

    assertThat(refusal).contains("a cherry-pick of this job's commit 2");
    assertThat(token("lineage.accept-rewind", refusal)).endsWith("-2");
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L, 4L);
  }

  /** The rival has committed in the same epoch as the job or in the next. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aPickOfARivalsCommitFencesATakeoverThatHasYetToCommit(int rivalsEpoch) throws Exception {
    TestSink job = setup.start(null);
    byte[] savepoint = job.commit(ORDERS, 1);
    job.commit(ORDERS, 2);
    long second = tools.tip("main").snapshotId();
    String token = token("lineage.accept-rewind", refusalOnRestore(savepoint));
    setup.acceptRewind = token;
    byte[] withEpoch = setup.start(savepoint).barrier();
    setup.acceptRewind = token.replaceFirst("-1$", "-" + rivalsEpoch);
    TestSink rival = setup.start(savepoint);
    rival.commit(ORDERS, 3);
    rival.commit(ORDERS, 4);
    rival.commit(ORDERS, 5);
    long last = tools.tip("main").snapshotId();
    setMain(second);
    tools.cherryPick(last);
    setup.acceptRewind = "";

    String refusal = refusalOnRestore(withEpoch);

    assertThat(refusal).contains("a cherry-pick of this job's commit 4");
    setup.acceptRewind = token("lineage.accept-rewind", refusal);
    setup.start(withEpoch).commit(ORDERS, 6);
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 5L, 6L);
  }
}
