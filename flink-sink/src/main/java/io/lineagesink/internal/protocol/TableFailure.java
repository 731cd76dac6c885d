package io.lineagesink.internal.protocol;

/** The value of {@code lineage.on-table-failure}. */
public enum TableFailure {
  /** A table that times out restarts the job, and one that is refused stops it. */
  FAIL,
  /** Its commits stay pending and are tried again, while the other tables go on. */
  HOLD
}
