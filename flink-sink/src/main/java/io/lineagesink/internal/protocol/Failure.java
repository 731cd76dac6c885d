package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/**
 * A request that went wrong. Its kind steers waits and messages, and never decides an outcome.
 *
 * @param text for a log or a message, without credentials
 * @param cause null if there was no answer
 */
public record Failure(Kind kind, String text, @Nullable Throwable cause) {
  public static final Failure NO_ANSWER =
      new Failure(Kind.OUTAGE, "a request got no answer.", null);

  static final Failure NOT_SHOWN =
      new Failure(
          Kind.REJECTION, "The catalog reported a commit that the table does not show.", null);

  /** What the error looks like. */
  public enum Kind {
    /** Another writer was first. */
    CONFLICT,
    /** The server is down, overloaded or silent. */
    OUTAGE,
    /** Any other error, which may well be for good. */
    REJECTION
  }
}
