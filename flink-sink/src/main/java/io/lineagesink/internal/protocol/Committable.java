package io.lineagesink.internal.protocol;

import java.util.List;
import javax.annotation.Nullable;

/**
 * The files of one future snapshot, stamped.
 *
 * @param epoch the epoch in which it was sealed
 * @param predecessor the stamp before this one, or null for a target's first
 * @param checkpointId the first checkpoint that holds it
 */
public record Committable(
    Lineage lineage,
    Target target,
    int epoch,
    Stamp stamp,
    @Nullable Stamp predecessor,
    long checkpointId,
    @Nullable Long watermark,
    Mode mode,
    List<PendingFile> files) {

  /** What a commit does to the rows that its partitions already hold. */
  public enum Mode {
    ADD,
    OVERWRITE
  }

  public Committable {
    if (stamp.sequence() != Stamp.sequenceOf(predecessor) + 1) {
      throw new IllegalArgumentException("commit " + stamp + " cannot follow " + predecessor);
    }
    files = List.copyOf(files);
  }

  public long rowCount() {
    return files.stream().filter(PendingFile::isData).mapToLong(PendingFile::rowCount).sum();
  }

  /** It keeps its stamp, so that its successor still has a predecessor. */
  public Committable abandoned() {
    return new Committable(
        lineage, target, epoch, stamp, predecessor, checkpointId, watermark, Mode.ADD, List.of());
  }
}
