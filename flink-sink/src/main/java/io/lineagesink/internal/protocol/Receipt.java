package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/**
 * A table property that repeats the head, so that it outlives snapshot expiry.
 *
 * @param checkpointed whether the job has checkpoints, and so may be restored at any later time
 * @param first the last commit that was made on a head of none, if that is known
 * @param highestEpoch the highest epoch that ever committed, rolled back or not
 */
public record Receipt(
    Lineage lineage,
    Target target,
    String tableUuid,
    boolean checkpointed,
    Head.At head,
    @Nullable Position first,
    int highestEpoch,
    RunList runs) {

  public Receipt {
    if (head.epoch() < 0 || highestEpoch < head.epoch() || !runs.holds(head.stamp())) {
      throw new IllegalArgumentException("the head contradicts the epoch or the run list");
    }
  }

  /** The name of the table property. */
  public String key() {
    return Receipts.key(lineage, target);
  }
}
