package io.lineagesink.internal.stock;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.table.Redacted;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CleanableFailure;

/**
 * Runs the stock operators' catalog calls off the task thread. A socket read ignores interrupts, so
 * a catalog that never answers would otherwise hang the job and its cancellation.
 */
record Detached(Duration timeout) implements Serializable {

  <T> T call(Callable<T> call) {
    return call(call, UnaryOperator.identity());
  }

  /**
   * Passes the call's own error on as it is, unless it shows credentials. {@code replaced} maps the
   * error that stands in for such a one, and that of giving up.
   */
  <T> T call(Callable<T> call, UnaryOperator<RuntimeException> replaced) {
    // These calls are rare, and a new thread inherits the task's class loader and security context.
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = new Thread(task, "lineage-catalog");
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      Throwable error = e.getCause();
      // The stock operators act on the type of a plain answer, such as "no such table".
      if (!(error instanceof CleanableFailure) && Redacted.of(error) instanceof Redacted hidden) {
        throw replaced.apply(hidden);
      }
      ExceptionUtils.rethrow(error);
      throw new AssertionError(e);
    } catch (TimeoutException e) {
      throw replaced.apply(
          new CommitTimeoutException(
              ("The catalog gave a writer no answer within lineage.commit.timeout (%d ms). Nothing"
                      + " is lost: the job goes on from its last checkpoint when it restarts.")
                  .formatted(timeout.toMillis()),
              e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw replaced.apply(new IllegalStateException("Interrupted in a call to the catalog", e));
    } finally {
      task.cancel(true);
    }
  }

  /** The table, with its own calls to the catalog detached too. */
  Table table(Table table) {
    return table instanceof BaseTable base
        ? new BaseTable(
            new DetachedOperations(base.operations(), this), base.name(), base.reporter())
        : table;
  }
}
