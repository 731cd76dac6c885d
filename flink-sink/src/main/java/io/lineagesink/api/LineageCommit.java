package io.lineagesink.api;

import java.util.OptionalLong;

/** A commit that is in its table. Only the sink implements this; it may gain methods. */
public interface LineageCommit {
  /** {@return the lineage, table, branch and stamp as one string, equal on each repeated call} */
  String id();

  /** {@return the ID of the sink's history, as in the snapshot summary's {@code lineage.id}} */
  String lineageId();

  /** {@return the table's name, as in the snapshot summary's {@code lineage.table}} */
  String table();

  /** {@return the branch} */
  String branch();

  /** {@return the stamp, {@code run:sequence}, unique within the lineage, table and branch} */
  String stamp();

  /** {@return the snapshot that the commit made, or nothing if it can no longer be traced} */
  OptionalLong snapshotId();

  /** {@return the event-time watermark at the commit's checkpoint, if the job has one} */
  OptionalLong watermark();

  /** {@return the number of rows in the commit's data files} */
  long rowCount();

  /** {@return whether an earlier attempt of the job made the commit, so this call may repeat} */
  boolean recovered();
}
