package io.lineagesink.internal.protocol;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/**
 * Tells which commit of a lineage to a target a snapshot stands for. Other tools copy our summary
 * onto their snapshots, and a cherry-pick moves our files into a snapshot without it.
 */
final class OwnCommits {
  private final TableMetadata metadata;
  private final Lineage lineage;
  private final Target target;
  @Nullable private final Receipt receipt;

  /** Keeps a search from every snapshot linear. */
  private final Map<Long, Optional<Head.At>> latestPicks = new HashMap<>();

  /** A cherry-pick: our commit at the new snapshot's position, and where it first stood. */
  record Pick(Head.At commit, Position original) {}

  OwnCommits(TableMetadata metadata, Lineage lineage, Target target, @Nullable Receipt receipt) {
    this.metadata = metadata;
    this.lineage = lineage;
    this.target = target;
    this.receipt = receipt;
  }

  /** The commit that made this snapshot, if its summary or the receipt names it by its ID. */
  @Nullable
  Head.At proven(long id) {
    Snapshot snapshot = metadata.snapshot(id);
    boolean inReceipt = receipt != null && receipt.head().position().snapshotId() == id;
    Head.At commit =
        snapshot != null && (inReceipt || Summary.namesItself(snapshot)) ? read(snapshot) : null;
    return commit == null && inReceipt
        ? requireNonNull(receipt).head().from(Head.Source.TRACED)
        : commit;
  }

  /** The commit that a summary of format version 1 tells of, which names no snapshot. */
  @Nullable
  Head.At claimed(long id) {
    Snapshot snapshot = metadata.snapshot(id);
    Head.At commit = snapshot == null ? null : read(snapshot);
    // Had we made that commit after the receipt's, it would have brought a receipt of its own.
    boolean copy =
        commit != null
            && receipt != null
            && commit.position().sequenceNumber() > receipt.head().position().sequenceNumber()
            && receipt.runs().holds(commit.stamp());
    return copy ? null : commit;
  }

  /** Whether the snapshot is another writer's, with a summary of ours. */
  boolean copied(long id) {
    Snapshot snapshot = metadata.snapshot(id);
    return snapshot != null && Summary.isCopy(snapshot) && Summary.names(snapshot, lineage, target);
  }

  @Nullable
  Pick picked(long id) {
    Snapshot snapshot = metadata.snapshot(id);
    Long source = snapshot == null ? null : Ancestry.pickedFrom(metadata, snapshot);
    Head.At original = source == null ? null : madeBy(source);
    return snapshot == null || original == null
        ? null
        : new Pick(original.at(Position.of(snapshot)), original.position());
  }

  /**
   * Whether the snapshot is a pick whose original has expired, so that nothing tells whose it is.
   * One that publishes an audited write is not ours.
   */
  boolean isNamelessPick(long id) {
    Snapshot snapshot = metadata.snapshot(id);
    Long source = snapshot == null ? null : Ancestry.pickedFrom(metadata, snapshot);
    return source != null
        && metadata.snapshot(source) == null
        && proven(source) == null
        && !metadata.snapshot(id).summary().containsKey(SnapshotSummary.PUBLISHED_WAP_ID_PROP);
  }

  /** The latest of our commits that the snapshot or any of its ancestors has picked. */
  @Nullable
  Head.At latestPick(@Nullable Long snapshotId) {
    Deque<Long> unresolved = new ArrayDeque<>();
    Long id = snapshotId;
    while (id != null && latestPicks.putIfAbsent(id, Optional.empty()) == null) {
      unresolved.push(id);
      Snapshot snapshot = metadata.snapshot(id);
      id = snapshot == null ? null : snapshot.parentId();
    }
    Head.At latest = latestPicks.getOrDefault(id, Optional.empty()).orElse(null);
    for (long next : unresolved) {
      Pick pick = picked(next);
      latest = pick == null ? latest : pick.commit.orLater(latest);
      latestPicks.put(next, Optional.ofNullable(latest));
    }
    return latest;
  }

  /**
   * Whether the pick is the successor of the newest commit of ours before it in its branch.
   *
   * @param lacksFirst whether the branch is known to lack the lineage's first commit
   */
  boolean leavesNoGap(Pick pick, @Nullable Head.At older, boolean lacksFirst) {
    Stamp stamp = pick.commit.stamp();
    if (older != null && older.stamp().sequence() + 1 != stamp.sequence()) {
      return false;
    }
    if (older == null ? stamp.sequence() == 1 : older.stamp().run().equals(stamp.run())) {
      return true;
    }
    if (lacksFirst) {
      Position first = receipt == null ? null : receipt.first();
      return first != null && first.snapshotId() == pick.original.snapshotId();
    }
    Set<Long> behindPick = Ancestry.ids(metadata, pick.commit.position().parentId());
    for (long id : Ancestry.ids(metadata, pick.original.parentId())) {
      Pick earlier = picked(id);
      Head.At predecessor = earlier != null ? earlier.commit : madeBy(id);
      if (predecessor != null) {
        return older != null && predecessor.stamp().equals(older.stamp());
      } else if (behindPick.contains(id)) {
        return true;
      } else if (isNamelessPick(id)) {
        return false;
      }
    }
    return false;
  }

  @Nullable
  private Head.At madeBy(long id) {
    Head.At proven = proven(id);
    return proven != null ? proven : claimed(id);
  }

  @Nullable
  private Head.At read(Snapshot snapshot) {
    Summary summary = Summary.of(snapshot, lineage, target);
    return summary == null ? null : summary.headAt(snapshot);
  }
}
