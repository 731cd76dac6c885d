package io.lineagesink.it.stored;

/**
 * How a recorded job ended. It has read three batches, and its state lists the last two as pending.
 */
enum Ending {
  SAVEPOINT,
  /** The pending commits have landed. */
  STOP_WITH_SAVEPOINT,
  CHECKPOINT,
  /** This format gives every operator a state, so it restores only if no operator ID is gone. */
  MERGED_CHECKPOINT,
  /** Iceberg's sink took the savepoint. */
  ICEBERG_SAVEPOINT,
  /** Iceberg's sink left the first batch pending, and ours adopted it before the savepoint. */
  ADOPTED_SAVEPOINT;

  static final int BATCHES = 3;

  /** How many batches the tables hold. */
  int landed() {
    return this == STOP_WITH_SAVEPOINT ? BATCHES : 1;
  }
}
