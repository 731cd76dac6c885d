package io.lineagesink.bench.rig;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Hands a job its rows on demand, so that the benchmark decides what each checkpoint holds. */
final class Feed {
  private final Semaphore emitted = new Semaphore(0);
  private CompletableFuture<Void> more = new CompletableFuture<>();
  private long released;

  synchronized long released() {
    return released;
  }

  synchronized void release(long rows) {
    released += rows;
    more.complete(null);
    more = new CompletableFuture<>();
  }

  /** Completes once more than this many rows are released. */
  synchronized CompletableFuture<Void> moreThan(long rows) {
    return released > rows ? CompletableFuture.completedFuture(null) : more.copy();
  }

  /** One subtask has emitted its share of the last release. */
  void shareEmitted() {
    emitted.release();
  }

  /** Waits up to {@code millis} for every subtask to emit its share, and says if they did. */
  boolean awaitEmitted(int subtasks, long millis) throws InterruptedException {
    return emitted.tryAcquire(subtasks, millis, TimeUnit.MILLISECONDS);
  }
}
