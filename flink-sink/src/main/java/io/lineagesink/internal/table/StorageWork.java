package io.lineagesink.internal.table;

import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Spreads the many storage requests of one call over the storage threads, and waits for them. */
public final class StorageWork {
  /** A thread then queues again, so that another table does not time out behind a long check. */
  private static final int REQUESTS_PER_TURN = 16;

  private final Executor threads;
  private final int width;
  private final Progress progress;

  /** The call on whose behalf the requests are made. Any thread may use it. */
  public interface Progress {
    /**
     * Comes before each step.
     *
     * @throws CancellationException if nobody waits for the call any more
     */
    void checkWanted();

    /** The request about this path has been answered. */
    void advanced(String path);
  }

  public StorageWork(Executor threads, int width, Progress progress) {
    this.threads = threads;
    this.width = width;
    this.progress = progress;
  }

  void checkWanted() {
    progress.checkWanted();
  }

  /**
   * Does the work for each item. The first error ends it, and is thrown. The calling thread takes
   * part, so it gets on although another table's storage has hung all shared threads.
   */
  <T> void forEach(Collection<T> items, Function<T, String> pathOf, Consumer<T> work) {
    Queue<T> queue = new ConcurrentLinkedQueue<>(items);
    CountDownLatch left = new CountDownLatch(items.size());
    AtomicReference<Throwable> failure = new AtomicReference<>();
    BooleanSupplier step =
        () -> {
          T item = queue.poll();
          if (item == null) {
            return false;
          }
          try {
            if (failure.get() == null) {
              progress.checkWanted();
              work.accept(item);
              progress.advanced(pathOf.apply(item));
            }
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
          left.countDown();
          return true;
        };
    for (int i = 1; i < Math.min(items.size(), width); i++) {
      share(step);
    }
    take(Integer.MAX_VALUE, step);
    try {
      left.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sink is closing");
    }
    if (failure.get() instanceof Error error) {
      throw error;
    }
    if (failure.get() instanceof RuntimeException error) {
      throw error;
    }
  }

  private void share(BooleanSupplier step) {
    try {
      threads.execute(
          () -> {
            if (take(REQUESTS_PER_TURN, step)) {
              share(step);
            }
          });
    } catch (RejectedExecutionException e) {
      // The sink is closing, and has interrupted the calling thread.
    }
  }

  /** Takes up to so many steps, and tells whether more may be left. */
  private static boolean take(int steps, BooleanSupplier step) {
    return IntStream.range(0, steps).allMatch(i -> step.getAsBoolean());
  }
}
