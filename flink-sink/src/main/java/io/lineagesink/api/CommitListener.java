package io.lineagesink.api;

import java.io.Serializable;

/**
 * Hears of each commit once it is proven to be in the table.
 *
 * <p>It is called at least once per commit, in order for each table and branch. A restored job
 * calls it again for the commits that its checkpoint lists as pending, so deduplicate by {@link
 * LineageCommit#id()}.
 *
 * <p>Calls come one at a time, and not from the task thread, so a slow listener delays no
 * checkpoint: the calls that are still to come are kept in state. The job finishes only after the
 * last. An exception is logged and counted, and the call is not repeated: it can neither undo nor
 * repeat a commit.
 */
@FunctionalInterface
public interface CommitListener extends Serializable {
  /**
   * Called after a commit has landed.
   *
   * @param commit the commit
   * @throws Exception on any failure, which the sink logs
   */
  void onCommit(LineageCommit commit) throws Exception;
}
