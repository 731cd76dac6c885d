package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.TableFailure;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.testing.CapturedLog;
import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.TestSink;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When one table stops a running job, the others stop too, and one error tells of them all. */
class WholeJobStopTest extends SinkCase {
  WholeJobStopTest() {
    setup.timeout = Duration.ofMinutes(5);
  }

  /** A job with 1 row in each table, whose twin has then added 9 to these. */
  private TestSink withTwinIn(Target... targets) throws InterruptedException {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    job.commit(USERS, 1);
    TestSink twin = setup.start(job.barrier());
    for (Target target : targets) {
      twin.commit(target, 9);
    }
    return job;
  }

  @Test
  void noTableCommitsFromTheFirstSignOfATwin() throws Exception {
    TestSink job = withTwinIn(ORDERS);
    job.write(ORDERS, 2);
    job.checkpoint();

    assertThat(refusal(() -> job.commit(USERS, 2))).doesNotContain("db.users");
    assertThat(setup.rows(USERS)).containsExactly(1L);
  }

  @Test
  void theRefusalNamesAnIdleTableThatTheTwinHasWrittenToo() throws Exception {
    TestSink job = withTwinIn(ORDERS, USERS);

    assertThat(refusal(() -> job.commit(ORDERS, 2))).contains("db.orders", "db.users", "one of 2");
  }

  @Test
  void itWaitsForTheVerdictOnATableWithRowsPending() throws Exception {
    TestSink job = withTwinIn(ORDERS);
    job.write(USERS, 2);
    catalog.drop(USERS.table());

    assertThat(refusal(() -> job.commit(ORDERS, 2)))
        .contains("db.orders", "db.users", "lineage.accept-rewind=", "lineage.abandon-pending=");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itWaitsAGraceForATableThatIsFailing(boolean recovers) throws Exception {
    TestSink job = withTwinIn(ORDERS, USERS);
    failReads(USERS, SinkCase::forbidden);
    job.write(ORDERS, 2);
    job.write(USERS, 2);
    job.checkpoint();
    runFor(job, 4);
    if (recovers) {
      mend();
    }

    String message = refusal(() -> runFor(job, 15));

    assertThat(message).contains("db.orders");
    assertThat(message.contains("db.users")).isEqualTo(recovers);
  }

  @Test
  void aTimeoutMeanwhileDoesNotHideTheRefusalFromFlink() throws Exception {
    setup.timeout = Duration.ofSeconds(60);
    TestSink job = withTwinIn(ORDERS);
    failCommits(USERS, ManualMachine.Hang::new);
    job.write(USERS, 2);
    job.checkpoint();
    runFor(job, 54);

    Throwable error = assertThatThrownBy(() -> job.commit(ORDERS, 2)).actual();

    assertThat(error).isInstanceOf(CommitRefusedException.class).hasMessageContaining("db.orders");
    assertThat(error.getSuppressed()).singleElement().isInstanceOf(CommitTimeoutException.class);
  }

  @Test
  void aHeldTableIsLeftOutOfATwinsRefusal() throws Exception {
    setup.onTableFailure = TableFailure.HOLD;
    TestSink job = withTwinIn(ORDERS);
    catalog.drop(USERS.table());
    job.commit(USERS, 2);

    assertThat(refusal(() -> job.commit(ORDERS, 2))).doesNotContain("db.users");
    assertThat(job.events.held).containsExactly(USERS);
  }

  @ParameterizedTest
  @CsvSource({"HOLD,No table can be held any longer", "FAIL,The job was waiting for its commits"})
  void aJobThatIsEndingNamesEveryTableThatKeepsItFromFinishing(TableFailure policy, String why)
      throws Exception {
    setup.onTableFailure = policy;
    TestSink job = setup.start(null);
    job.write(ORDERS, 1);
    job.write(USERS, 1);
    catalog.drop(ORDERS.table());
    catalog.drop(USERS.table());
    job.checkpoint();

    assertThat(refusal(job.engine::awaitCommits))
        .contains("one of 2", why + ", because the job is ending");
  }

  @Test
  void withAlwaysARolledBackTableIsNotHeldButTakenOverAfterARestart() throws Exception {
    setup.onTableFailure = TableFailure.HOLD;
    setup.acceptRewind = "always";
    TestSink job = setup.start(idleState(ORDERS, ORDERS));
    setMain(setup.tip(ORDERS).parentId());
    job.write(ORDERS, 3);
    byte[] state = job.barrier();
    assertThatThrownBy(job::complete).hasMessageContaining("restarts to take over");

    try (CapturedLog log = new CapturedLog()) {
      setup.start(state).commit(ORDERS, 4);

      assertThat(warnings(log)).anyMatch(line -> line.contains("takes over with epoch 1"));
    }
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 3L, 4L);
  }

  /** With commits pending, a table that is to be forgotten is refused rather than held. */
  @Test
  void oneRefusalNamesEveryDroppedTableThatCannotBeHeld() throws Exception {
    TestSink job = setup.start(null);
    job.write(ORDERS, 1);
    job.write(USERS, 2);
    byte[] state = job.barrier();
    catalog.drop(ORDERS.table());
    catalog.drop(USERS.table());
    setup.onTableFailure = TableFailure.HOLD;
    setup.forgetTables = "db.*";

    String refusal = refusalOnRestore(state);

    assertThat(refusal).contains("Cannot commit to db.orders", "Cannot commit to db.users");
    setup.abandonPending = token("lineage.abandon-pending", refusal);
    assertThat(setup.start(state).ledger().targets()).isEmpty();
  }
}
