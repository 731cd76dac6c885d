package io.lineagesink.cli.internal.audit;

import io.lineagesink.cli.internal.output.Progress;
import io.lineagesink.cli.internal.output.ToolException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Runs a task for many items in parallel, and shows how far it has come. */
public final class Workers implements AutoCloseable {
  private final int threads;
  private final ExecutorService pool;
  private final Progress progress;

  public Workers(int threads, Progress progress) {
    this.threads = threads;
    this.pool = Executors.newFixedThreadPool(threads);
    this.progress = progress;
  }

  int threads() {
    return threads;
  }

  /** Returns when every item is done, or throws the first item's failure. */
  public <T> void forEach(String work, Collection<T> items, Consumer<T> task) {
    AtomicLong done = new AtomicLong();
    List<Future<?>> futures = new ArrayList<>();
    for (T item : items) {
      futures.add(
          pool.submit(
              () -> {
                task.accept(item);
                progress.show(work, done.incrementAndGet(), items.size());
              }));
    }
    try {
      for (Future<?> future : futures) {
        future.get();
      }
    } catch (InterruptedException e) {
      throw ToolException.interrupted(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ToolException known
          ? known
          : new ToolException(work + " failed", e);
    } finally {
      futures.forEach(future -> future.cancel(false));
      progress.clear();
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
