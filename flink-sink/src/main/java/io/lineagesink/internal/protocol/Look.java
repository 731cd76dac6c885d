package io.lineagesink.internal.protocol;

import java.util.function.Consumer;
import javax.annotation.Nullable;

/** The gate's question to one lane: how does its table stand to the state? */
final class Look {
  private boolean open;
  private Standing standing = Standing.UNSEEN;

  /** Runs from the first try that showed nothing. */
  @Nullable private Timer grace;

  /** Whether it has ended without a sight, and should be repeated if the catalog recovers. */
  boolean wantsAnother;

  /** Whether a request has failed or stalled since the table was last seen. */
  boolean recovering;

  private boolean sighted;

  /** What the last read has shown. */
  enum Standing {
    /** Nothing that could be compared with the state. */
    UNSEEN,
    FITS,
    AHEAD,
    BEHIND
  }

  /** What a step has brought the gate. */
  enum News {
    NONE,
    SIGHT,
    SIGHT_AFTER_TROUBLE
  }

  boolean isOpen() {
    return open;
  }

  Standing standing() {
    return standing;
  }

  void open() {
    open = true;
    wantsAnother = false;
    grace = null;
  }

  void openForOneTry() {
    open();
    grace = new Timer(Timer.Length.GRACE);
    grace.end();
  }

  /** Starts the grace on the clock, unless it has begun. */
  void grace(Consumer<Timer> clock) {
    if (grace == null) {
      grace = new Timer(Timer.Length.GRACE);
      clock.accept(grace);
    }
  }

  boolean awaits(Timer timer) {
    return open && grace == timer;
  }

  boolean isAtLastTry() {
    return open && grace != null && grace.isOver();
  }

  void see(Reading reading) {
    close();
    sighted = true;
    if (!(reading instanceof Reading.Blocked blocked)) {
      standing = Standing.FITS;
    } else if (blocked.problem() instanceof Problem.Rewound) {
      standing = blocked.problem().isAhead() ? Standing.AHEAD : Standing.BEHIND;
    } else {
      standing = Standing.UNSEEN;
    }
  }

  void close() {
    open = false;
    wantsAnother = false;
  }

  void giveUp() {
    wantsAnother |= open;
    open = false;
  }

  News takeNews() {
    if (!sighted) {
      return News.NONE;
    }
    News news = recovering ? News.SIGHT_AFTER_TROUBLE : News.SIGHT;
    sighted = false;
    recovering = false;
    return news;
  }
}
