package io.lineagesink.internal.commit;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Daemon threads that end when idle. The task thread never calls a catalog itself: a socket read
 * ignores interrupts, and would hang the job's cancellation.
 */
public final class RealMachine implements Machine {
  private final ThreadPoolExecutor tables;
  private final ThreadPoolExecutor storage;

  public RealMachine(int threads) {
    this.tables = pool("lineage-commit-", threads);
    this.storage = pool("lineage-commit-storage-", threads);
  }

  private static ThreadPoolExecutor pool(String name, int threads) {
    AtomicInteger count = new AtomicInteger();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread thread = new Thread(work, name + count.incrementAndGet());
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  @Override
  public Executor tables() {
    return tables;
  }

  @Override
  public Executor storage() {
    return storage;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void sleep(Duration duration) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(duration.toNanos());
  }

  @Override
  public double jitter() {
    return ThreadLocalRandom.current().nextDouble();
  }

  @Override
  public void close() {
    tables.shutdownNow();
    storage.shutdownNow();
  }
}
