package io.lineagesink.internal.protocol;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Finds the snapshot to which a branch can be set so that a refused job goes on exactly. */
public final class ExactWay {
  private ExactWay() {}

  /** The newest retained snapshot that would pass the restore check, or null. */
  @Nullable
  public static Long find(
      TableMetadata metadata,
      Lineage lineage,
      @Nullable Receipt receipt,
      TargetState state,
      Decision decision) {
    AncestorWalk walk = new AncestorWalk(metadata, lineage, state.target(), receipt);
    Set<Long> branch = Ancestry.ids(metadata, Ancestry.tip(metadata, state.target().branch()));
    Set<Long> otherBranches = otherBranches(metadata, state.target().branch());

    // Back along the branch first; then, for a branch that was rolled back, what it left behind.
    Set<Long> candidates = new LinkedHashSet<>(branch);
    List<Snapshot> retained = metadata.snapshots();
    for (int i = retained.size() - 1; i >= 0; i--) {
      candidates.add(retained.get(i).snapshotId());
    }
    for (long id : candidates) {
      if (metadata.snapshot(id) == null) {
        continue;
      }
      Evidence evidence = walk.evidenceFrom(id);
      // A snapshot elsewhere must build on our commit, and bring no other branch's rows with it.
      boolean fits =
          branch.contains(id)
              || (evidence.head() instanceof Head.At at
                  && (at.position().snapshotId() == id || !otherBranches.contains(id)));
      // A walk that merely ends would pass the check from any unrelated snapshot.
      if (fits && !evidence.onReceiptAlone() && decision.plan(state, evidence).rewind() == null) {
        return id;
      }
    }
    return null;
  }

  private static Set<Long> otherBranches(TableMetadata metadata, String branch) {
    Set<Long> ids = new HashSet<>();
    metadata
        .refs()
        .forEach(
            (name, ref) -> {
              if (ref.isBranch() && !name.equals(branch)) {
                ids.addAll(Ancestry.ids(metadata, ref.snapshotId()));
              }
            });
    return ids;
  }
}
