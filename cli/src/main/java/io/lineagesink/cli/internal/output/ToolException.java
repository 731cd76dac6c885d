package io.lineagesink.cli.internal.output;

/** Bad usage, or a catalog or storage that cannot be reached. The message is written for users. */
public final class ToolException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ToolException(String message) {
    super(message);
  }

  /** What the cause says is appended when the error is shown. */
  public ToolException(String message, Throwable cause) {
    super(message, cause);
  }

  /** For a wait that was interrupted; keeps the thread's flag set. */
  public static ToolException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new ToolException("Interrupted", cause);
  }
}
