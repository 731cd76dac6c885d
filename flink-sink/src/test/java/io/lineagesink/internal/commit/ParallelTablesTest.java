package io.lineagesink.internal.commit;

import static io.lineagesink.testing.TestSink.ORDERS;
import static io.lineagesink.testing.TestSink.USERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.ScriptedNetwork;
import io.lineagesink.testing.TestSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The committer on real threads. */
@Timeout(60)
class ParallelTablesTest {
  private final TestSink.Setup setup = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2);
  private final ScriptedNetwork network = new ScriptedNetwork();
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private final RealMachine real = new RealMachine(4);
  private final AtomicLong skipped = new AtomicLong();
  private Executor storage = real.storage();

  /** Real threads, and a clock that the test can put forward, so that no outcome rests on speed. */
  @BeforeEach
  void useRealThreads() {
    setup.network = network;
    setup.timeout = Duration.ofHours(1);
    setup.machine =
        new Machine() {
          @Override
          public Executor tables() {
            return real.tables();
          }

          @Override
          public Executor storage() {
            return storage;
          }

          @Override
          public long nanoTime() {
            return real.nanoTime() + skipped.get();
          }

          @Override
          public void sleep(Duration duration) {
            skipped.addAndGet(duration.toNanos());
          }

          @Override
          public double jitter() {
            return real.jitter();
          }

          @Override
          public void close() {}
        };
  }

  @AfterEach
  void close() {
    release.complete(null);
    real.close();
  }

  /** Like a socket read, it ignores interrupts. */
  private void hang() {
    skipped.addAndGet(setup.timeout.multipliedBy(2).toNanos());
    release.join();
  }

  @Test
  void tablesCommitAtTheSameTimeOnDaemonThreads() throws Exception {
    CountDownLatch both = new CountDownLatch(2);
    List<Thread> threads = Collections.synchronizedList(new ArrayList<>());
    Consumer<MemoryCatalog.Request> meet =
        request -> {
          threads.add(Thread.currentThread());
          both.countDown();
          assertThatCode(both::await).doesNotThrowAnyException();
          request.apply();
        };
    network.commits.addAll(List.of(meet, meet));
    TestSink sink = setup.start(null);
    sink.write(USERS, 1);
    sink.commit(ORDERS, 2);
    assertThat(sink.events.landed).hasSize(2);
    assertThat(threads)
        .allMatch(thread -> thread.isDaemon() && thread.getName().startsWith("lineage-commit-"));
    real.close();
    for (Thread thread : threads) {
      thread.join();
    }
  }

  @Test
  void aRequestWithoutAnAnswerTimesOutAndItsThreadStartsNoOther() throws Exception {
    AtomicReference<Thread> stuck = new AtomicReference<>();
    network.commits.add(
        request -> {
          stuck.set(Thread.currentThread());
          hang();
        });
    assertThatThrownBy(() -> setup.start(null).commit(ORDERS, 1))
        .isInstanceOf(CommitTimeoutException.class)
        .hasMessageContaining("a request got no answer");
    network.drain();
    real.close();
    release.complete(null);
    stuck.get().join();
    assertThat(network.requests).isEmpty();
  }

  @Test
  void theTaskThreadCanBeInterruptedWhileARequestHangs() throws Exception {
    Thread task = Thread.currentThread();
    network.commits.add(
        request -> {
          task.interrupt();
          release.join();
        });
    assertThatThrownBy(() -> setup.start(null).commit(ORDERS, 1))
        .isInstanceOf(InterruptedException.class);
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
    try (RealMachine oneThread = new RealMachine(1)) {
      storage = oneThread.storage();
      network.onRequest =
          request -> {
            if (request.startsWith("exists") && checked.incrementAndGet() == 1) {
              storage.execute(() -> checkedBeforeOtherWork.complete(checked.get()));
            }
          };
      setup.start(state);
      assertThat(checked).hasValue(1000);
      assertThat(checkedBeforeOtherWork.get()).isLessThan(100);
    }
    assertThat(setup.rows(ORDERS)).hasSize(1000);
  }

  @Test
  void aRefusalIsThePrimaryFailure() throws Exception {
    TestSink sink = setup.start(null);
    sink.write(ORDERS, 1);
    sink.write(USERS, 2);
    sink.barrier();
    CompletableFuture<Void> refused = new CompletableFuture<>();
    CountDownLatch sent = new CountDownLatch(2);
    Consumer<MemoryCatalog.Request> diverge =
        request -> {
          sent.countDown();
          assertThatCode(sent::await).doesNotThrowAnyException();
          if (request.table.equals(ORDERS.table())) {
            setup.catalog.drop(ORDERS.table());
            // This table has its refusal once its thread is back in the pool.
            Thread worker = Thread.currentThread();
            refused.completeAsync(() -> awaitIdle(worker), real.storage()).isDone();
          } else {
            refused.join();
            hang();
          }
        };
    network.commits.addAll(List.of(diverge, diverge));
    Throwable failure = catchThrowable(sink::complete);
    assertThat(failure)
        .isInstanceOf(CommitRefusedException.class)
        .hasMessageContaining("db.orders");
    assertThat(failure.getSuppressed()).singleElement().isInstanceOf(CommitTimeoutException.class);
  }

  private static Void awaitIdle(Thread worker) {
    while (Stream.of(worker.getStackTrace())
        .noneMatch(frame -> frame.getMethodName().equals("getTask"))) {
      Thread.onSpinWait();
    }
    return null;
  }
}
