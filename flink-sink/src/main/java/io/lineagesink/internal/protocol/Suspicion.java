package io.lineagesink.internal.protocol;

import java.util.function.Consumer;
import javax.annotation.Nullable;

/**
 * A problem that reads have shown. A gateway's 404 and a replica that lags look just like a table
 * that is gone or rolled back, so it is believed only once it has lasted, and a catalog that was
 * opened anew shows it too.
 */
final class Suspicion {
  /** A table that keeps changing its story must still come to a verdict. */
  private static final int MAX_CHANGES = 3;

  private final Consumer<Timer> clock;
  private Problem problem;
  private Timer timer;
  private int changes;
  private boolean reopened;
  private boolean believed;

  /** What to do next. */
  enum Step {
    WAIT,
    REOPEN,
    BELIEVE
  }

  /** Starts a wait of that length on the clock. Without one, reopening alone will do. */
  Suspicion(Problem problem, @Nullable Timer.Length wait, Consumer<Timer> clock) {
    this.clock = clock;
    this.problem = problem;
    this.timer = start(wait, clock);
  }

  private static Timer start(@Nullable Timer.Length wait, Consumer<Timer> clock) {
    Timer timer = new Timer(wait == null ? Timer.Length.GRACE : wait);
    if (wait == null) {
      timer.end();
    } else {
      clock.accept(timer);
    }
    return timer;
  }

  Problem problem() {
    return problem;
  }

  boolean isBelieved() {
    return believed;
  }

  boolean awaits(Timer rung) {
    return timer == rung;
  }

  /** Another read has shown a problem. If it is another one, it has to last in its turn. */
  void shownAgain(Problem shown, @Nullable Timer.Length wait) {
    boolean same =
        shown.getClass() == problem.getClass()
            && shown.isAhead() == problem.isAhead()
            && (wait == null || wait == timer.length());
    if (!same && changes++ < MAX_CHANGES) {
      timer = start(wait, clock);
      reopened = false;
      believed = false;
    }
    problem = shown;
  }

  Step next() {
    if (!timer.isOver()) {
      return Step.WAIT;
    }
    if (!reopened) {
      reopened = true;
      return Step.REOPEN;
    }
    believe();
    return Step.BELIEVE;
  }

  void believe() {
    believed = true;
    changes = 0;
  }
}
