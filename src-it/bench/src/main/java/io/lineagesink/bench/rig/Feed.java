package io.lineagesink.bench.rig;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.table.data.RowData;

/** Hands a job its rows on demand, so that the benchmark decides what each checkpoint holds. */
final class Feed {
  private final Semaphore emitted = new Semaphore(0);
  private long released;

  synchronized long released() {
    return released;
  }

  synchronized void release(long rows) {
    released += rows;
    notifyAll();
  }

  /** Waits up to {@code millis} for every subtask to emit its share, and says if they did. */
  boolean awaitEmitted(int subtasks, long millis) throws InterruptedException {
    return emitted.tryAcquire(subtasks, millis, TimeUnit.MILLISECONDS);
  }

  private synchronized long awaitMoreThan(long rows) throws InterruptedException {
    while (released <= rows) {
      wait();
    }
    return released;
  }

  /** Emits the released rows from {@code first} on. It has no state: checkpoints are the sink's. */
  static final class Source extends RichParallelSourceFunction<RowData> {
    private static final long serialVersionUID = 1L;

    private final Handle<Feed> handle;
    private final Shape shape;
    private final long first;

    Source(Handle<Feed> handle, Shape shape, long first) {
      this.handle = handle;
      this.shape = shape;
      this.first = first;
    }

    @Override
    public void run(SourceContext<RowData> context) throws InterruptedException {
      Feed feed = handle.get();
      int step = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
      int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      long from = first;
      while (!Thread.currentThread().isInterrupted()) {
        long until = feed.awaitMoreThan(from);
        synchronized (context.getCheckpointLock()) {
          for (long id = from + subtask; id < until; id += step) {
            context.collect(shape.row(id));
          }
        }
        from = until;
        feed.emitted.release();
      }
    }

    @Override
    public void cancel() {
      // Flink interrupts the thread next, which ends run().
    }
  }
}
