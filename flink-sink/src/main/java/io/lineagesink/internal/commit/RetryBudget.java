package io.lineagesink.internal.commit;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.Text;
import io.lineagesink.internal.table.Redacted;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The time that one table's work may take without progress, and the waits within it. */
final class RetryBudget {
  private static final Logger LOG = LoggerFactory.getLogger(RetryBudget.class);

  /** Lets a worker that is not stuck report its own, more exact, error first. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final String table;
  private final Context context;
  private final AtomicBoolean roundStopped;
  private final Set<String> checkedFiles = ConcurrentHashMap.newKeySet();
  private volatile long deadline;
  @Nullable private volatile Throwable lastError;
  private Duration nextWait;

  /** The round has ended without this table. Its commits stay pending. */
  static final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  RetryBudget(String table, Context context, AtomicBoolean roundStopped) {
    this.table = table;
    this.context = context;
    this.roundStopped = roundStopped;
    this.nextWait = context.settings().initialBackoff();
    extend();
  }

  /** A commit has landed, so the next one starts afresh. */
  void reset() {
    lastError = null;
    nextWait = context.settings().initialBackoff();
    extend();
  }

  /**
   * A long file check is advancing. The check that each failed attempt repeats is no progress, or a
   * catalog that rejects every commit would be tried for ever.
   */
  void fileChecked(String path) {
    if (checkedFiles.add(path)) {
      extend();
    }
  }

  private void extend() {
    deadline = context.machine().nanoTime() + context.settings().timeout().toNanos();
  }

  /** Ends the other tables' work at their next step. */
  void stopRound() {
    roundStopped.set(true);
  }

  void checkRunning() {
    if (roundStopped.get()) {
      throw new Stopped();
    }
  }

  /** Calls until it returns. */
  <T> T retry(Supplier<T> call) {
    while (true) {
      try {
        return once(call, result -> null);
      } catch (Stopped e) {
        throw e;
      } catch (RuntimeException e) {
        backOff(e);
      }
    }
  }

  /** Calls when the throttle allows, and tells it of the error that was thrown or returned. */
  <T> T once(Supplier<T> call, ErrorOf<T> errorOf) {
    long ticket;
    try {
      ticket = context.throttle().enter();
    } catch (InterruptedException e) {
      throw interrupted();
    }
    Throwable error = null;
    try {
      checkRunning();
      T result = call.get();
      error = errorOf.error(result);
      return result;
    } catch (RuntimeException e) {
      error = e;
      throw e;
    } finally {
      context.throttle().exit(ticket, error);
    }
  }

  /** Finds the error in a result. */
  interface ErrorOf<T> {
    @Nullable
    Throwable error(T result);
  }

  /** Waits before another try, or gives up if the budget is spent. */
  void backOff(Throwable error) {
    checkRunning();
    lastError = error;
    long left = deadline - context.machine().nanoTime();
    if (left <= 0) {
      throw timeout();
    }
    long jittered = (long) (nextWait.toNanos() * (1 - context.machine().jitter() / 2));
    Duration wait = Duration.ofNanos(Math.min(left, jittered));
    nextWait = Collections.min(List.of(nextWait.multipliedBy(2), context.settings().maxBackoff()));
    context.events().retried(table);
    LOG.warn(
        "Trying {} again in {} ms, after {}.{}",
        Text.plain(table),
        wait.toMillis(),
        Redacted.text(error),
        advice(error));
    try {
      context.machine().sleep(wait);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** Whether an error has held up the present commit. */
  boolean hasWaited() {
    return lastError != null;
  }

  /** Whether the worker is stuck in a call. Safe on any thread. */
  boolean overdue() {
    return context.machine().nanoTime() - deadline > GRACE.toNanos();
  }

  CommitTimeoutException timeout() {
    Throwable error = lastError;
    return new CommitTimeoutException(
        ("Cannot reach or commit to %s within lineage.commit.timeout (%d ms): %s.%s Nothing is"
                + " lost: its commits stay pending, and are tried again when the job restarts.")
            .formatted(
                Text.plain(table),
                context.settings().timeout().toMillis(),
                error == null ? "a request got no answer" : Redacted.text(error),
                advice(error)),
        Redacted.of(error));
  }

  private static String advice(@Nullable Throwable error) {
    return Errors.isForbidden(error)
        ? " Besides reading the table and adding snapshots, the sink needs the privilege to set"
            + " table properties, because each commit stores its receipt in one. Grant it."
        : "";
  }

  static Stopped interrupted() {
    Thread.currentThread().interrupt();
    return new Stopped();
  }
}
