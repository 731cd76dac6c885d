package io.lineagesink.internal.protocol;

/** Stored bytes or text are damaged, or in a format from a newer release. */
public final class UnreadableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnreadableException(String message) {
    super(message);
  }

  public UnreadableException(String message, Throwable cause) {
    super(message, cause);
  }
}
