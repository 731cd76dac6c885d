package io.lineagesink.internal.engine;

import io.lineagesink.internal.protocol.Failure;
import io.lineagesink.internal.table.Errors;
import javax.annotation.Nullable;

/**
 * Bounds the tables at work. The bound halves when the catalog throttles, and grows by one when as
 * many calls as it allows have succeeded, so that tables retrying together do not keep it
 * overloaded.
 */
final class Throttle {
  /** With one, a table that hangs would hold up all others. */
  private static final int FLOOR = 2;

  private final int max;
  private int limit;
  private int successes;
  private long cuts;

  Throttle(int max) {
    this.max = max;
    this.limit = max;
  }

  /** What a call takes along when it starts. */
  long ticket() {
    return cuts;
  }

  /** A call has ended, while that many tables were at work. */
  void ended(long ticket, @Nullable Failure failure, int active) {
    // A call that began before the last cut says nothing about the bound since.
    if (ticket != cuts) {
      return;
    }
    // So few calls overload no catalog: the trouble is their tables' own.
    if (failure != null && active > FLOOR && Errors.isThrottling(failure.cause())) {
      limit = Math.min(max, Math.max(FLOOR, Math.min(limit, active) / 2));
      successes = 0;
      cuts++;
    } else if (failure == null && limit < max && ++successes == limit) {
      limit++;
      successes = 0;
    }
  }

  int limit() {
    return limit;
  }
}
