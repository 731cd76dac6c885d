package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.TestSink;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;

/** The listener hears of every commit in order, and holds up nothing but the job's end. */
class ListenerTest extends SinkCase {
  private final List<Announcement> heard = new ArrayList<>();
  private boolean hangs;

  ListenerTest() {
    setup.listener =
        commit -> {
          if (hangs) {
            throw new ManualMachine.Hang();
          }
          heard.add(commit);
        };
  }

  @Test
  void aSlowOneDelaysNoCheckpointAndHearsTheRestAfterACrash() throws Exception {
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    hangs = true;
    job.commit(ORDERS, 2);
    job.commit(ORDERS, 3);
    job.write(ORDERS, 4);
    byte[] state = job.barrier();
    assertThat(setup.rows(ORDERS)).containsExactly(1L, 2L, 3L);
    hangs = false;

    TestSink restored = setup.start(state);

    assertThat(heard)
        .extracting(Announcement::rowCount, Announcement::recovered)
        .containsExactly(tuple(1L, false), tuple(2L, true), tuple(3L, true), tuple(4L, false));
    assertThat(heard)
        .extracting(Announcement::snapshotId)
        .isEqualTo(
            catalog.get(ORDERS.table()).snapshots().stream().map(Snapshot::snapshotId).toList());
    assertThat(restored.ledger().unannounced()).isEmpty();
  }

  @Test
  void theJobFinishesOnlyOnceItHasHeardOfAll() throws Exception {
    TestSink job = setup.start(null);
    job.write(ORDERS, 1);
    job.barrier();
    job.engine.checkpointCompleted(1);
    job.engine.awaitCommits();
    assertThat(heard).hasSize(1);
    hangs = true;
    job.commit(ORDERS, 2);

    assertThatThrownBy(job.engine::awaitCommits)
        .isInstanceOf(CommitTimeoutException.class)
        .hasMessageContaining("The commit listener has not returned");
  }

  @Test
  void whatItHasYetToHearCountsAsBacklogAndIsDroppedWithIt() throws Exception {
    setup.maxBacklog = 1;
    hangs = true;
    TestSink job = setup.start(null);
    job.commit(ORDERS, 1);
    byte[] state = job.commit(ORDERS, 2);

    assertThatThrownBy(job::barrier)
        .hasMessageContainingAll("listener", "lineage.backlog.max-files");

    setup.listener = null;
    assertThat(setup.start(state).ledger().unannounced()).isEmpty();
  }
}
