package io.lineagesink.internal.protocol;

/** A wait that a lane has asked for. The engine knows how long it is, and says when it is over. */
public final class Timer {
  private final Length length;
  private boolean over;

  /** What the wait is for. */
  public enum Length {
    /** For a passing error to pass, where waiting holds up other tables. */
    GRACE,
    /** Before a table is believed to be gone, rolled back or otherwise unfit. */
    CONFIRMATION,
    /** Between two warnings about a held table. */
    REMINDER
  }

  Timer(Length length) {
    this.length = length;
  }

  public Length length() {
    return length;
  }

  boolean isOver() {
    return over;
  }

  void end() {
    over = true;
  }
}
