package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;

/** Where a snapshot stood in its table, which is still of use after the snapshot has expired. */
public record Position(long snapshotId, @Nullable Long parentId, long sequenceNumber) {

  public static Position of(Snapshot snapshot) {
    return new Position(snapshot.snapshotId(), snapshot.parentId(), snapshot.sequenceNumber());
  }
}
