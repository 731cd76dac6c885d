package io.lineagesink.internal.protocol;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/**
 * The second witness of one lane. Summaries and receipts are edited by others, but a listed file is
 * a fact. So before a commit in doubt is made, its paths are looked for in the branch.
 */
final class Witness {
  private final Map<Stamp, Result> results = new HashMap<>();

  /** Which of a commit's paths the branch had listed by this tip. */
  private record Result(@Nullable Long tip, Set<String> listed) {}

  /** Whether the branch retains every snapshot that it has gained since the commit was sealed. */
  static boolean seesAll(Committable commit, TableMetadata metadata) {
    Position after = commit.after();
    return after != null
        && Ancestry.ids(metadata, Ancestry.tip(metadata, commit.target().branch()))
            .contains(after.snapshotId());
  }

  /**
   * Whether the branch has gained a snapshot that adds just as many rows and bytes. That costs no
   * request, and shows a twin's commit of these files that has lost its marks.
   */
  static boolean hasLookalike(Committable commit, TableMetadata metadata) {
    Position after = commit.after();
    String rows = Long.toString(commit.rowCount());
    String bytes = Long.toString(commit.files().stream().mapToLong(PendingFile::contentSize).sum());
    Long id = Ancestry.tip(metadata, commit.target().branch());
    for (int left = metadata.snapshots().size(); left > 0 && id != null; left--) {
      Snapshot snapshot = metadata.snapshot(id);
      if (snapshot == null || (after != null && after.snapshotId() == id)) {
        break;
      }
      Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
      if (bytes.equals(summary.get(SnapshotSummary.ADDED_FILE_SIZE_PROP))
          && rows.equals(summary.getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0"))
          && !Summary.namesItself(snapshot)) {
        return true;
      }
      id = snapshot.parentId();
    }
    return false;
  }

  /** The commit is not in doubt at this tip, so a later search can start there. */
  void vouchFor(Committable commit, @Nullable Long tip) {
    results.put(commit.stamp(), new Result(tip, Set.of()));
  }

  /** The branch has moved from one tip to the other by our own commit, of other files. */
  void advance(@Nullable Long from, long to) {
    results.replaceAll(
        (stamp, result) ->
            Objects.equals(result.tip, from) ? new Result(to, result.listed) : result);
  }

  void forget(Committable commit) {
    results.remove(commit.stamp());
  }

  /** The commit's paths that the branch lists, once {@link #search} asks for no more. */
  Set<String> listed(Committable commit) {
    Result result = results.get(commit.stamp());
    return result == null ? Set.of() : result.listed;
  }

  /** What must be searched before these commits are made on the metadata, or null for nothing. */
  @Nullable
  Request.Search search(List<Committable> doubted, TableMetadata metadata, @Nullable Long tip) {
    List<Committable> open = doubted.stream().filter(c -> !searchedAt(c, tip)).toList();
    if (open.isEmpty()) {
      return null;
    }
    Map<Long, Integer> distances = new LinkedHashMap<>();
    Ancestry.ids(metadata, tip).forEach(id -> distances.put(id, distances.size()));
    int reach = 0;
    long sequenceNumber = Long.MAX_VALUE;
    for (Committable commit : open) {
      Result earlier = results.get(commit.stamp());
      Integer distance = earlier == null ? null : distances.get(earlier.tip);
      Position after = commit.after();
      if (distance == null) {
        // After a rollback, what the earlier search found may be out of the branch.
        results.remove(commit.stamp());
        distance = after == null ? null : distances.get(after.snapshotId());
      }
      reach = Math.max(reach, distance == null ? distances.size() : distance);
      sequenceNumber = Math.min(sequenceNumber, after == null ? 0 : after.sequenceNumber());
    }
    List<Long> ids = List.copyOf(distances.keySet());
    List<Snapshot> snapshots = telling(ids.subList(0, reach), metadata);
    if (snapshots.isEmpty()) {
      found(open, Set.of(), tip);
      return null;
    }
    return new Request.Search(
        open.stream().flatMap(c -> c.paths().stream()).collect(Collectors.toSet()),
        snapshots,
        reach < ids.size() ? metadata.snapshot(ids.get(reach)) : null,
        // A table that was registered anew from older metadata uses its numbers again.
        sequenceNumber <= metadata.lastSequenceNumber() ? sequenceNumber : 0);
  }

  /** Takes the answer to a search for these commits. */
  void found(List<Committable> doubted, Set<String> paths, @Nullable Long tip) {
    for (Committable commit : doubted) {
      Set<String> listed = new HashSet<>(listed(commit));
      commit.paths().stream().filter(paths::contains).forEach(listed::add);
      results.put(commit.stamp(), new Result(tip, listed));
    }
  }

  private boolean searchedAt(Committable commit, @Nullable Long tip) {
    Result result = results.get(commit.stamp());
    return result != null && Objects.equals(result.tip, tip);
  }

  /**
   * An append keeps every file of its parent, which then has nothing to add. The oldest snapshot
   * has, since it may list as deleted what only an expired one listed as live.
   */
  private static List<Snapshot> telling(List<Long> newestFirst, TableMetadata metadata) {
    List<Snapshot> snapshots = new ArrayList<>();
    boolean covered = false;
    for (long id : newestFirst) {
      Snapshot snapshot = metadata.snapshot(id);
      if (snapshot == null) {
        break;
      }
      boolean oldest =
          snapshot.parentId() == null || metadata.snapshot(snapshot.parentId()) == null;
      if (!covered || oldest) {
        snapshots.add(snapshot);
      }
      covered = DataOperations.APPEND.equals(snapshot.operation());
    }
    return snapshots;
  }
}
