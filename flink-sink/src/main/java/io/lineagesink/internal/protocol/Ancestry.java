package io.lineagesink.internal.protocol;

import java.util.LinkedHashSet;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/** Follows parent IDs through a table's retained snapshots. */
public final class Ancestry {
  private Ancestry() {}

  /**
   * The ID itself and those of its ancestors, newest first. The last may be of an expired snapshot.
   */
  public static Set<Long> ids(TableMetadata metadata, @Nullable Long snapshotId) {
    Set<Long> ids = new LinkedHashSet<>();
    Long id = snapshotId;
    while (id != null && ids.add(id)) {
      Snapshot snapshot = metadata.snapshot(id);
      id = snapshot == null ? null : snapshot.parentId();
    }
    return ids;
  }

  /** The snapshot that a commit to the branch gets as its parent: main's, for a new branch. */
  @Nullable
  public static Long tip(TableMetadata metadata, String branch) {
    SnapshotRef ref = metadata.ref(branch);
    SnapshotRef start = ref != null ? ref : metadata.ref(SnapshotRef.MAIN_BRANCH);
    return start == null ? null : Long.valueOf(start.snapshotId());
  }
}
