package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/**
 * A commit that a read of the table has shown.
 *
 * @param snapshotId null if the snapshot can no longer be traced
 */
public record Landed(Committable committable, @Nullable Long snapshotId, How how) {

  /** Who made the commit, and what they were told. */
  public enum How {
    /** This attempt of the job made it, and the catalog said so. */
    COMMITTED,
    /** This attempt of the job made it, but the catalog's answer was an error. */
    ANSWER_LOST,
    /** An earlier attempt, or another job of the lineage, made it. */
    FOUND
  }
}
