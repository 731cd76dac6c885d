package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * What reads of a target have shown, and a later read might no longer show.
 *
 * @param tip the branch's newest snapshot at the last read, without its parent
 * @param lostSnapshotId the receipt's snapshot, if it was seen to be out of the branch. Expiry can
 *     erase the signs of that, and the receipt alone would then vouch for the lost commit.
 */
public record Findings(Presence presence, @Nullable Position tip, @Nullable Long lostSnapshotId) {
  public static final Findings NONE = new Findings(Presence.PRESENT, null, null);

  /** How the table answered the last restore, unless it has been read since. */
  public enum Presence {
    PRESENT,
    MISSING,
    UNREADABLE
  }

  Findings with(Presence newPresence) {
    return new Findings(newPresence, tip, lostSnapshotId);
  }

  /** The findings after a read of the table. */
  Findings after(TableMetadata metadata, String branch, Evidence evidence) {
    Long tipId = Ancestry.tip(metadata, branch);
    Snapshot newest = tipId == null ? null : metadata.snapshot(tipId);
    Long lost = lostSnapshotId;
    Receipt receipt = evidence.receipt();
    if (receipt != null && evidence.lacksReceiptsCommit()) {
      lost = receipt.head().position().snapshotId();
    } else if (evidence.receiptIsOf(lost)) {
      // Only that very receipt disproves it: a read with an older one may just be late.
      lost = null;
    }
    return new Findings(
        Presence.PRESENT,
        newest == null ? null : new Position(newest.snapshotId(), null, newest.sequenceNumber()),
        lost);
  }
}
