package io.lineagesink.internal.protocol;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/** Finds a lineage's head by walking a branch's ancestors, with the receipt for expired ones. */
public final class AncestorWalk {
  private final TableMetadata metadata;
  private final Lineage lineage;
  private final Target target;
  @Nullable private final Receipt receipt;

  // Walks from many snapshots share their tails, which keeps a search over all of them linear.
  private final Map<Long, Trail> trails = new HashMap<>();
  private final Map<Position, Set<Long>> ancestors = new HashMap<>();

  /** What a walk has seen: a commit of ours, or else which of the receipt's positions it passed. */
  private record Trail(@Nullable Head.At found, boolean passedHead, boolean passedFirst) {
    static final Trail EMPTY = new Trail(null, false, false);
  }

  public AncestorWalk(
      TableMetadata metadata, Lineage lineage, Target target, @Nullable Receipt receipt) {
    this.metadata = metadata;
    this.lineage = lineage;
    this.target = target;
    this.receipt = receipt;
  }

  /** The head in the target's branch as it is now. */
  public Head head() {
    Long tip = Ancestry.tip(metadata, target.branch());
    Head head = conclude(tip == null ? Trail.EMPTY : trailFrom(tip));
    // Without its branch, the receipt proves nothing: the commits may have been dropped with it.
    boolean dropped = metadata.ref(target.branch()) == null && onReceiptAlone(head);
    return dropped ? Head.Absent.UNKNOWN : head;
  }

  /** The head that the branch would have if it were set to the snapshot. */
  public Head headFrom(long snapshotId) {
    return conclude(trailFrom(snapshotId));
  }

  static boolean onReceiptAlone(Head head) {
    return head instanceof Head.At at && at.source() == Head.Source.RECEIPT;
  }

  private Head conclude(Trail trail) {
    if (trail.found != null) {
      return trail.found;
    }
    if (receipt == null || trail.passedFirst) {
      return Head.Absent.NONE;
    }
    return trail.passedHead ? Head.Absent.UNKNOWN : receipt.head().from(Head.Source.RECEIPT);
  }

  private Trail trailFrom(long start) {
    Deque<Long> unresolved = new ArrayDeque<>();
    Set<Long> seen = new HashSet<>();
    Trail trail = Trail.EMPTY;
    for (Long id = start; id != null && seen.add(id); ) {
      Trail known = trails.get(id);
      Snapshot snapshot = metadata.snapshot(id);
      Head.At found = known == null ? commitAt(id, snapshot) : null;
      if (known != null || found != null) {
        trail = known != null ? known : new Trail(found, false, false);
        break;
      }
      unresolved.push(id);
      id = snapshot == null ? null : snapshot.parentId();
    }
    for (long id : unresolved) {
      trail = through(id, trail);
      trails.put(id, trail);
    }
    return trail;
  }

  @Nullable
  private Head.At commitAt(long id, @Nullable Snapshot snapshot) {
    Summary summary = snapshot == null ? null : Summary.of(snapshot, lineage, target);
    if (snapshot != null && summary != null) {
      return summary.headAt(snapshot);
    }
    return receipt != null && receipt.head().position().snapshotId() == id
        ? receipt.head().from(Head.Source.TRACED)
        : null;
  }

  private Trail through(long id, Trail older) {
    if (older.found != null || receipt == null) {
      return older;
    }
    Position head = receipt.head().position();
    Position first = receipt.first();
    return new Trail(
        null,
        older.passedHead || precedes(id, head) || startsOver(id, head),
        older.passedFirst || (first != null && precedes(id, first)));
  }

  /** Whether a walk that meets this ID has gone past the position. */
  private boolean precedes(long id, Position position) {
    Snapshot snapshot = metadata.snapshot(id);
    return (snapshot != null && snapshot.sequenceNumber() < position.sequenceNumber())
        || ancestors
            .computeIfAbsent(position, p -> Ancestry.ids(metadata, p.parentId()))
            .contains(id);
  }

  /**
   * Whether the branch began anew here while our snapshot lives on outside it, as after REPLACE
   * TABLE, or when a dropped branch is created again. A null parent alone does not show that: some
   * clients clear parent IDs when they expire snapshots. But a true root also inherits no files.
   */
  private boolean startsOver(long id, Position head) {
    Snapshot root = metadata.snapshot(id);
    if (root == null || root.parentId() != null || metadata.snapshot(head.snapshotId()) == null) {
      return false;
    }
    Map<String, String> summary = Objects.requireNonNullElse(root.summary(), Map.of());
    return !summary.containsKey(SnapshotSummary.DELETED_FILES_PROP)
        && summary
            .getOrDefault(SnapshotSummary.ADDED_FILES_PROP, "0")
            .equals(summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP));
  }

  /** The snapshots of the given commits, for those that are still among the branch's ancestors. */
  public Map<Stamp, Long> snapshotsOf(Set<Stamp> stamps) {
    Map<Stamp, Long> snapshots = new HashMap<>();
    for (long id : Ancestry.ids(metadata, Ancestry.tip(metadata, target.branch()))) {
      Head.At commit = commitAt(id, metadata.snapshot(id));
      if (commit != null && stamps.contains(commit.stamp())) {
        snapshots.put(commit.stamp(), id);
      }
    }
    return snapshots;
  }
}
