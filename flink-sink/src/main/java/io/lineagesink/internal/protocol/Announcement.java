package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/**
 * A landed commit, as far as the listener hears of it. It stays in state until then.
 *
 * @param recovered whether an earlier attempt of the job made the commit
 */
public record Announcement(
    Target target,
    Stamp stamp,
    @Nullable Long snapshotId,
    @Nullable Long watermark,
    long rowCount,
    boolean recovered) {

  static Announcement of(Landed landed) {
    Committable commit = landed.committable();
    return new Announcement(
        commit.target(),
        commit.stamp(),
        landed.snapshotId(),
        commit.watermark(),
        commit.rowCount(),
        landed.how() == Landed.How.FOUND);
  }
}
