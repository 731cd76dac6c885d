package io.lineagesink.internal.write;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.ContentFile;

/** Encodes, closes and uploads buckets side by side, as far as memory allows. */
final class Finisher {
  private static final int THREADS = 16;
  private static final int UNIT = 64 << 10;
  private static final Duration IDLE = Duration.ofSeconds(30);
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(5);

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          IDLE.toSeconds(),
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          work -> {
            // Made by the task's thread, it inherits that one's class loader and security context.
            Thread thread = new Thread(work, "lineage-write");
            thread.setDaemon(true);
            return thread;
          });

  Finisher() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** Returns each bucket's files, in the buckets' order. */
  List<List<ContentFile<?>>> finish(List<Bucket> buckets, Collapse.Result kept, long memory)
      throws IOException, InterruptedException {
    int units = (int) Math.max(1, Math.min(Integer.MAX_VALUE, memory / UNIT));
    Semaphore room = new Semaphore(units);
    AtomicBoolean failed = new AtomicBoolean();
    List<Future<List<ContentFile<?>>>> running = new ArrayList<>();
    for (int i = 0; i < buckets.size() && !failed.get(); i++) {
      Bucket bucket = buckets.get(i);
      int cost = (int) Math.min(units, bucket.memoryToFinish() / UNIT + 1);
      room.acquire(cost);
      running.add(
          pool.submit(
              () -> {
                try {
                  return bucket.finish(kept);
                } catch (IOException | RuntimeException | Error e) {
                  failed.set(true);
                  throw e;
                } finally {
                  room.release(cost);
                }
              }));
    }
    List<List<ContentFile<?>>> files = new ArrayList<>();
    try {
      for (Future<List<ContentFile<?>>> bucket : running) {
        files.add(bucket.get());
      }
    } catch (ExecutionException e) {
      ExceptionUtils.rethrowIOException(e.getCause());
    }
    return files;
  }

  /** Returns whether all threads have let go of their buckets. */
  boolean stop() {
    pool.shutdownNow();
    boolean interrupted = Thread.interrupted();
    try {
      return pool.awaitTermination(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
