package io.lineagesink.internal.stock;

import java.io.Serializable;
import java.time.Duration;

/**
 * The times at which a run of orphan cleanup may begin. A run takes the files that are older than
 * the minimum age, so it is safe once all our files of that age are in the table.
 */
final class SafeRuns implements Serializable {
  private static final long serialVersionUID = 1L;

  private final long reachMillis;
  private long from = Long.MAX_VALUE;
  private long until = Long.MIN_VALUE;

  SafeRuns(Duration minAge) {
    // The other half allows for the clocks of Flink and the storage to differ.
    this.reachMillis = minAge.toMillis() / 2;
  }

  /** Every file written before the first time was in the table by the second. */
  void caughtUp(long checkpointMillis, long landedMillis) {
    if (landedMillis > until) {
      from = landedMillis;
    }
    until = Math.max(until, checkpointMillis + reachMillis);
  }

  boolean include(long runMillis) {
    return from <= runMillis && runMillis <= until;
  }
}
