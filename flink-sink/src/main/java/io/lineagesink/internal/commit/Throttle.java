package io.lineagesink.internal.commit;

import javax.annotation.Nullable;

/**
 * Bounds the calls in flight. The bound halves when the catalog throttles, and grows by one when as
 * many calls as it allows have succeeded, so that tables retrying together do not keep it
 * overloaded.
 */
final class Throttle {
  /** With one, a table that hangs would hold up all others. */
  private static final int FLOOR = 2;

  private final int max;
  private int limit;
  private int active;
  private int successes;
  private long cuts;

  Throttle(int max) {
    this.max = max;
    this.limit = max;
  }

  /** Waits for a place, and returns the ticket to leave with. */
  synchronized long enter() throws InterruptedException {
    while (active >= limit) {
      wait();
    }
    active++;
    return cuts;
  }

  synchronized void exit(long ticket, @Nullable Throwable error) {
    // A call that began before the last cut says nothing about the bound since.
    if (ticket == cuts) {
      if (Errors.isThrottling(error)) {
        limit = Math.min(max, Math.max(FLOOR, Math.min(limit, active) / 2));
        successes = 0;
        cuts++;
      } else if (error == null && limit < max && ++successes == limit) {
        limit++;
        successes = 0;
      }
    }
    active--;
    notifyAll();
  }

  synchronized int limit() {
    return limit;
  }
}
