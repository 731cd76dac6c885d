package io.lineagesink.api;

/**
 * The sink cannot land every row once, so it has stopped the job, without restarts.
 *
 * <p>Nothing was written to the tables that the message names, and their pending commits are still
 * in the job's last checkpoint, which Flink keeps if checkpoints are retained. The message gives
 * the cause and the ways on.
 */
public final class CommitRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates a refusal.
   *
   * @param message the cause and the ways on
   */
  public CommitRefusedException(String message) {
    super(message);
  }
}
