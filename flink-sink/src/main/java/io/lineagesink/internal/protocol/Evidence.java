package io.lineagesink.internal.protocol;

import java.util.List;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;

/**
 * All that one version of a table's metadata says about one lineage's commits to a target.
 *
 * @param stray the latest commit that was cherry-picked out of turn: onto the head without its
 *     predecessor, or into the branch before a head that it should follow. A pick of an expired
 *     snapshot may be any commit, so the receipt's stands for it.
 */
public record Evidence(Head head, @Nullable Receipt receipt, @Nullable Head.At stray) {

  public Evidence(Head head, @Nullable Receipt receipt) {
    this(head, receipt, null);
  }

  boolean onReceiptAlone() {
    return head instanceof Head.At at && at.source() == Head.Source.RECEIPT;
  }

  boolean receiptIsOf(@Nullable Long snapshotId) {
    return receipt != null && Objects.equals(receipt.head().position().snapshotId(), snapshotId);
  }

  /** Whether the walk shows that the receipt's commit is out of the branch. */
  boolean lacksReceiptsCommit() {
    return receipt != null
        && !(head instanceof Head.At at && at.stamp().equals(receipt.head().stamp()));
  }

  /** The evidence, unless it rests on a receipt that an earlier read has disproved. */
  Evidence despite(Findings findings) {
    return onReceiptAlone() && receiptIsOf(findings.lostSnapshotId())
        ? new Evidence(Head.Absent.UNKNOWN, receipt, stray)
        : this;
  }

  /** The highest epoch that ever committed to the target. */
  public int highestEpoch() {
    int shown =
        Math.max(head instanceof Head.At at ? at.epoch() : 0, stray == null ? 0 : stray.epoch());
    return Math.max(receipt == null ? 0 : receipt.highestEpoch(), shown);
  }

  /** The receipt's run list, and the head. Without a receipt, only the head's run is known. */
  RunList runs() {
    RunList listed =
        receipt != null ? receipt.runs() : new RunList(List.of(), head instanceof Head.At);
    return head instanceof Head.At at && !listed.holds(at.stamp())
        ? listed.with(at.stamp())
        : listed;
  }

  /** Whether the committable has been in the table, even if a rollback has taken it out since. */
  public boolean everCommitted(Committable committable) {
    return runs().holds(committable.stamp());
  }

  /** The summary for a commit on top of this head, whose watermark it keeps up to the ceiling. */
  public Summary summaryFor(Committable committable, int epoch, long ceiling) {
    // An unknown head is one of the receipt's ancestors, so its watermark is no later than that.
    Head newest = head == Head.Absent.UNKNOWN && receipt != null ? receipt.head() : head;
    Long previous = newest instanceof Head.At at ? at.watermark() : null;
    return new Summary(
        committable.lineage(),
        committable.target(),
        epoch,
        committable.stamp(),
        Watermarks.later(
            committable.watermark(), Watermarks.exceeds(previous, ceiling) ? null : previous));
  }

  /** The receipt that goes with that commit's snapshot. */
  public Receipt receiptFor(
      Summary summary, Snapshot snapshot, String tableUuid, Run run, long order) {
    Head.At next = summary.headAt(snapshot).from(Head.Source.RECEIPT);
    Position first = receipt == null ? null : receipt.first();
    return new Receipt(
        summary.lineage(),
        summary.target(),
        tableUuid,
        run.checkpointed(),
        next,
        head == Head.Absent.NONE ? next.position() : first,
        Math.max(highestEpoch(), summary.epoch()),
        runs().with(summary.stamp()),
        order,
        null);
  }
}
