package io.lineagesink.internal.protocol;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.PendingFiles;
import io.lineagesink.testing.ScriptedNetwork;
import io.lineagesink.testing.TestSink;
import java.util.List;
import org.junit.jupiter.api.Test;

class AggregatorTest {
  private final TestSink.Setup setup = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2);

  @Test
  void anEmptyCheckpointSealsNothing() throws Exception {
    TestSink sink = setup.start(null);
    sink.write(ORDERS, List.of());
    sink.barrier();
    assertThat(sink.ledger().targets()).isEmpty();
  }

  @Test
  void flushesAreMergedUnlessTheyDelete() throws Exception {
    TestSink sink = setup.start(null);
    for (long rows : List.of(1L, 2L, 4L, 8L, 16L)) {
      sink.write(ORDERS, rows);
      if (rows == 4) {
        sink.write(ORDERS, List.of(PendingFiles.equalityDeletes("memory:/deletes", 0)));
      }
      sink.abort();
    }
    sink.write(USERS, 32);
    sink.barrier(50L);
    List<Committable> pending = sink.state(ORDERS).pending();
    assertThat(pending).extracting(Committable::rowCount).containsExactly(3L, 4L, 24L);
    assertThat(pending).extracting(c -> c.stamp().sequence()).containsExactly(1L, 2L, 3L);
    assertThat(pending).extracting(Committable::watermark).containsExactly(null, null, 50L);
    assertThat(sink.state(USERS).lastIssued().sequence()).isEqualTo(1);
  }

  @Test
  void theWatermarkSurvivesARestore() throws Exception {
    TestSink restored = setup.start(setup.start(null).barrier(50L));
    restored.write(ORDERS, 1);
    restored.barrier(20L);
    restored.complete();
    assertThat(setup.tip(ORDERS).summary()).containsEntry("lineage.watermark", "50");
  }

  @Test
  void withoutCheckpointsAReplayIsRecognisedByItsRowCount() throws Exception {
    setup.checkpoints = false;
    TestSink sink = setup.start(null);
    sink.write(ORDERS, 3);
    sink.endInput();
    TestSink sameCount = setup.start(null);
    sameCount.write(ORDERS, 1);
    sameCount.barrier();
    sameCount.write(ORDERS, 2);
    sameCount.endInput();
    TestSink more = setup.start(null);
    more.write(ORDERS, 4);
    assertThatThrownBy(() -> more.endInput())
        .hasMessageContaining("the replay has brought other rows");
    assertThat(setup.rows(ORDERS)).containsExactly(3L);
  }

  @Test
  void withoutCheckpointsAHalfCommittedInputIsNotTakenForTheWhole() throws Exception {
    setup.checkpoints = false;
    ScriptedNetwork network = new ScriptedNetwork();
    setup.network = network;
    network.commits.add(MemoryCatalog.Request::apply);
    network.commits.add(
        request -> {
          throw new StackOverflowError("The job dies between two commits");
        });
    TestSink sink = setup.start(null);
    sink.write(ORDERS, 1);
    sink.abort();
    sink.write(ORDERS, List.of(PendingFiles.equalityDeletes("memory:/deletes", 0)));
    assertThatThrownBy(() -> sink.endInput()).isInstanceOf(StackOverflowError.class);
    TestSink replay = setup.start(null);
    replay.write(ORDERS, 2);
    assertThatThrownBy(() -> replay.endInput()).isInstanceOf(CommitRefusedException.class);
  }
}
