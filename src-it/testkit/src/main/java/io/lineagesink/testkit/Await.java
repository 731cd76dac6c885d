package io.lineagesink.testkit;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Waits on conditions, with one deadline that only a hung test reaches. */
public final class Await {
  public static final Duration DEADLINE = Duration.ofSeconds(Long.getLong("test.deadline", 120));

  private Await() {}

  /** Polls until the condition holds. */
  public static void until(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    for (long pause = 2; !condition.getAsBoolean(); pause = Math.min(pause + 2, 40)) {
      if (System.nanoTime() - start > DEADLINE.toNanos()) {
        throw new AssertionError("Timed out waiting for " + what);
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        throw interrupted(what, e);
      }
    }
  }

  /** Returns the future's value, or throws {@link IllegalStateException} with its failure. */
  public static <T> T result(String what, Future<T> future) {
    try {
      return future.get(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IllegalStateException("Failed: " + what, e.getCause());
    } catch (TimeoutException e) {
      throw new AssertionError("Timed out waiting for " + what, e);
    } catch (InterruptedException e) {
      throw interrupted(what, e);
    }
  }

  private static AssertionError interrupted(String what, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new AssertionError("Interrupted while waiting for " + what, cause);
  }
}
