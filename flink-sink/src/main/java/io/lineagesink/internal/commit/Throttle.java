package io.lineagesink.internal.commit;

import javax.annotation.Nullable;

/**
 * Bounds the requests in flight. The bound halves when the catalog throttles and grows by one with
 * each success, so that many tables retrying together do not keep it overloaded.
 */
final class Throttle {
  private final int max;
  private int limit;
  private int active;

  Throttle(int max) {
    this.max = max;
    this.limit = max;
  }

  synchronized void enter() throws InterruptedException {
    while (active >= limit) {
      wait();
    }
    active++;
  }

  synchronized void exit(@Nullable Throwable error) {
    if (error == null) {
      limit = Math.min(max, limit + 1);
    } else if (Errors.isThrottling(error)) {
      limit = Math.max(1, Math.min(limit, active) / 2);
    }
    active--;
    notifyAll();
  }

  synchronized int limit() {
    return limit;
  }
}
