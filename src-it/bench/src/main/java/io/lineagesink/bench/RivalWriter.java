package io.lineagesink.bench;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;

/** Another writer, which commits an empty snapshot at a fixed rate until it is closed. */
final class RivalWriter implements AutoCloseable {
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> commits;

  RivalWriter(Table table, Duration period) {
    commits =
        timer.scheduleAtFixedRate(
            () -> table.newFastAppend().commit(), 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() throws Exception {
    try {
      if (commits.isDone()) {
        // Only a failure ends it, and then nothing was measured beside it.
        commits.get();
      }
    } finally {
      timer.shutdown();
      timer.awaitTermination(1, TimeUnit.MINUTES);
    }
  }
}
