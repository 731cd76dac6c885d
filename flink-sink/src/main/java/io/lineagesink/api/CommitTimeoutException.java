package io.lineagesink.api;

import javax.annotation.Nullable;

/**
 * A table could not be read or committed to within {@code lineage.commit.timeout}.
 *
 * <p>Nothing is lost. The commits stay pending in the job's last checkpoint, Flink restarts the job
 * by its restart strategy, and the restored sink finds out which of them landed.
 */
public final class CommitTimeoutException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates a timeout.
   *
   * @param message what timed out
   * @param cause the last error of the catalog or the storage, if either answered
   */
  public CommitTimeoutException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
