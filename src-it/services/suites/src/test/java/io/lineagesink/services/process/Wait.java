package io.lineagesink.services.process;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition, with a deadline that only a broken run reaches. */
public final class Wait {
  public static final Duration DEADLINE = Duration.ofMinutes(5);

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) throws Exception {
    long end = System.nanoTime() + DEADLINE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - end > 0) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      Thread.sleep(100);
    }
  }
}
