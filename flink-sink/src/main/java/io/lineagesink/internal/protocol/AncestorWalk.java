package io.lineagesink.internal.protocol;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Finds a lineage's head by walking a branch's ancestors, with the receipt for expired ones. */
public final class AncestorWalk {
  private final TableMetadata metadata;
  private final Target target;
  @Nullable private final Receipt receipt;
  private final OwnCommits own;

  // Walks from many snapshots share their tails, which keeps a search over all of them linear.
  private final Map<Long, Trail> trails = new HashMap<>();
  private final Map<Position, Set<Long>> ancestors = new HashMap<>();

  /**
   * What a walk has seen: a commit of ours, or else which of the receipt's positions it passed.
   *
   * @param stray see {@link Evidence#stray}
   * @param copied whether a snapshot repeats the summary of a commit that the walk has not met
   */
  private record Trail(
      @Nullable Head.At found,
      @Nullable Head.At stray,
      boolean passedHead,
      boolean passedFirst,
      boolean copied) {
    static final Trail EMPTY = new Trail(null, null, false, false, false);

    static Trail at(Head.At found) {
      return new Trail(found, null, false, false, false);
    }
  }

  public AncestorWalk(
      TableMetadata metadata, Lineage lineage, Target target, @Nullable Receipt receipt) {
    this.metadata = metadata;
    this.target = target;
    this.receipt = receipt;
    this.own = new OwnCommits(metadata, lineage, target, receipt);
  }

  /** The evidence in the target's branch as it is now. */
  public Evidence evidence() {
    Long tip = Ancestry.tip(metadata, target.branch());
    Evidence evidence = conclude(tip == null ? Trail.EMPTY : trailFrom(tip));
    // Without its branch, the receipt proves nothing: the commits may have been dropped with it.
    boolean dropped = metadata.ref(target.branch()) == null && evidence.onReceiptAlone();
    return dropped ? new Evidence(Head.Absent.UNKNOWN, receipt) : evidence;
  }

  /** The evidence that the branch would hold if it were set to the snapshot. */
  public Evidence evidenceFrom(long snapshotId) {
    return conclude(trailFrom(snapshotId));
  }

  private Evidence conclude(Trail trail) {
    Head.At stray = trail.stray;
    if (trail.found != null) {
      // The walk ends at the head, but a later commit may have been picked before it came back.
      Head.At pick = own.latestPick(trail.found.position().parentId());
      stray = pick != null && pick.isAfter(trail.found) ? pick.orLater(stray) : stray;
    }
    Head head = head(trail);
    boolean isHead =
        stray != null && head instanceof Head.At at && at.stamp().equals(stray.stamp());
    return new Evidence(head, receipt, isHead ? null : stray);
  }

  private Head head(Trail trail) {
    if (trail.found != null) {
      return trail.found;
    }
    if (receipt == null) {
      // A copy proves that there were commits, but not which was the last.
      return trail.copied ? Head.Absent.UNKNOWN : Head.Absent.NONE;
    }
    if (trail.passedFirst) {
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
      Head.At found = known == null ? own.proven(id) : null;
      if (known != null || found != null) {
        trail = known != null ? known : Trail.at(requireNonNull(found));
        break;
      }
      unresolved.push(id);
      Snapshot snapshot = metadata.snapshot(id);
      id = snapshot == null ? null : snapshot.parentId();
    }
    for (long id : unresolved) {
      trail = through(id, trail);
      trails.put(id, trail);
    }
    return trail;
  }

  private Trail through(long id, Trail older) {
    Head.At claimed = own.claimed(id);
    // Our commits only ever count upwards, so a summary that does not is a copy.
    if (claimed != null && (older.found == null || claimed.isAfter(older.found))) {
      return Trail.at(claimed);
    }
    Head.At stray = older.stray;
    OwnCommits.Pick pick = own.picked(id);
    if (pick != null && own.leavesNoGap(pick, older.found, older.passedFirst)) {
      boolean ahead = stray != null && stray.isAfter(pick.commit());
      return new Trail(pick.commit(), ahead ? stray : null, false, false, false);
    } else if (pick != null) {
      stray = pick.commit().orLater(stray);
    } else if (receipt != null && mayHideCommits(id, older.found, receipt)) {
      Position position = Position.of(metadata.snapshot(id));
      stray = receipt.head().at(position).from(Head.Source.RECEIPT).orLater(stray);
    }
    if (older.found != null || receipt == null) {
      return new Trail(older.found, stray, false, false, older.copied || own.copied(id));
    }
    Position head = receipt.head().position();
    Position first = receipt.first();
    return new Trail(
        null,
        stray,
        older.passedHead || precedes(id, head) || startsOver(id, head),
        older.passedFirst || (first != null && precedes(id, first)),
        false);
  }

  /**
   * Whether the snapshot may be a pick of any commit that the receipt knows, and the walk lacks.
   */
  private boolean mayHideCommits(long id, @Nullable Head.At older, Receipt known) {
    Position first = known.first();
    return own.isNamelessPick(id)
        && (older != null ? known.head().isAfter(older) : first == null || !precedes(id, first));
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
   * TABLE, or when a dropped branch is created again. Nessie's REST endpoint would not show ours.
   */
  private boolean startsOver(long id, Position head) {
    Snapshot root = metadata.snapshot(id);
    return root != null
        && Ancestry.isRoot(root)
        && (metadata.snapshot(head.snapshotId()) != null || NessieRest.serves(metadata));
  }

  /** The snapshots of the given commits, for those that are still among the branch's ancestors. */
  Map<Stamp, Long> snapshotsOf(Set<Stamp> stamps) {
    Map<Stamp, Long> snapshots = new HashMap<>();
    for (long id : Ancestry.ids(metadata, Ancestry.tip(metadata, target.branch()))) {
      Head.At commit = trailFrom(id).found;
      if (commit == null || snapshots.size() == stamps.size()) {
        break;
      } else if (stamps.contains(commit.stamp())) {
        snapshots.put(commit.stamp(), commit.position().snapshotId());
      }
    }
    return snapshots;
  }
}
