package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.ScriptedNetwork;
import io.lineagesink.testing.TestSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The engine on real threads. */
@Timeout(60)
class ParallelTablesTest {
  private final TestSink.Setup setup = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2);
  private final ScriptedNetwork network = new ScriptedNetwork();
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private final BlockingQueue<Runnable> mailbox = new LinkedBlockingQueue<>();
  private final RealMachine machine = new RealMachine(1, mailbox::add);

  @BeforeEach
  void useRealThreads() {
    setup.network = network;
    setup.timeout = Duration.ofHours(1);
    setup.machine = machine;
  }

  @AfterEach
  void close() throws InterruptedException {
    release.complete(null);
    machine.close(() -> {});
  }

  private void runMailUntil(BooleanSupplier done) throws InterruptedException {
    while (!done.getAsBoolean()) {
      mailbox.take().run();
    }
  }

  @Test
  void tablesCommitAtTheSameTimeOnDaemonThreads() throws Exception {
    CountDownLatch both = new CountDownLatch(2);
    List<Thread> threads = Collections.synchronizedList(new ArrayList<>());
    network.otherwise =
        request -> {
          threads.add(Thread.currentThread());
          both.countDown();
          assertThatCode(both::await).doesNotThrowAnyException();
          request.apply();
        };
    TestSink sink = setup.start(null);
    sink.write(USERS, 1);

    sink.commit(ORDERS, 2);
    runMailUntil(() -> sink.events.landed.size() == 2);

    assertThat(threads)
        .hasSize(2)
        .allMatch(thread -> thread.isDaemon() && thread.getName().startsWith("lineage-commit-"));
    sink.engine.close();
    for (Thread thread : threads) {
      thread.join();
    }
    assertThat(network.disconnects).hasValue(1);
  }

  @Test
  void aRequestWithoutAnAnswerTimesOutAndItsThreadStartsNoOther() throws Exception {
    setup.timeout = Duration.ofMillis(1);
    CompletableFuture<Thread> stuck = new CompletableFuture<>();
    network.onRequest =
        request -> {
          stuck.complete(Thread.currentThread());
          // Like a socket read, it ignores interrupts.
          release.join();
        };
    TestSink sink = setup.start(null);
    sink.commit(ORDERS, 1);
    Thread thread = stuck.get();

    assertThatThrownBy(sink.engine::awaitCommits)
        .isInstanceOf(CommitTimeoutException.class)
        .hasMessageContaining("a request got no answer");

    sink.engine.close();
    release.complete(null);
    thread.join();
    assertThat(network.requests).doesNotContain("write", "commit");
  }

  @Test
  void theTaskThreadCanBeInterruptedWhileARequestHangs() throws Exception {
    Thread task = Thread.currentThread();
    network.commits.add(
        request -> {
          task.interrupt();
          release.join();
        });
    TestSink sink = setup.start(null);
    sink.commit(ORDERS, 1);

    assertThatThrownBy(sink.engine::awaitCommits).isInstanceOf(InterruptedException.class);
  }

  @Test
  void anErrorOnACommitThreadFailsTheTaskThread() throws Exception {
    network.commits.add(
        request -> {
          throw new StackOverflowError("on purpose");
        });
    TestSink sink = setup.start(null);
    sink.commit(ORDERS, 1);

    assertThatThrownBy(sink.engine::awaitCommits).isInstanceOf(StackOverflowError.class);
  }

  @Test
  void aLongFileCheckLetsOtherWorkUseTheStorageThreads() throws Exception {
    TestSink sink = setup.start(null);
    for (int i = 0; i < 1000; i++) {
      sink.write(ORDERS, 1);
    }
    byte[] state = sink.barrier();
    AtomicInteger checked = new AtomicInteger();
    CompletableFuture<Integer> checkedBeforeOtherWork = new CompletableFuture<>();
    network.onRequest =
        request -> {
          if (!request.startsWith("exists")) {
            return;
          }
          // The calling thread checks files too, and would race with the count.
          if (!Thread.currentThread().getName().contains("storage")) {
            checkedBeforeOtherWork.join();
          }
          if (checked.incrementAndGet() == 1) {
            machine.storage().execute(() -> checkedBeforeOtherWork.complete(checked.get()));
          }
        };

    setup.start(state).engine.awaitCommits();

    assertThat(checked).hasValue(1000);
    assertThat(checkedBeforeOtherWork.get()).isLessThan(100);
    assertThat(setup.rows(ORDERS)).hasSize(1000);
  }

  @Test
  void filesAreCheckedThoughAnotherTableHasHungAllStorageThreads() throws Exception {
    TestSink sink = setup.start(null);
    for (int i = 0; i < 5; i++) {
      sink.write(ORDERS, 1);
    }
    byte[] state = sink.barrier();
    machine.storage().execute(release::join);

    setup.start(state).engine.awaitCommits();

    assertThat(setup.rows(ORDERS)).hasSize(5);
  }
}
