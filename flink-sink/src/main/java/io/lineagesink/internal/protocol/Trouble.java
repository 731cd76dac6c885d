package io.lineagesink.internal.protocol;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import javax.annotation.Nullable;

/**
 * What is wrong with one lane, and what comes of it: another try, a wait, a deferral until the
 * table is written, a hold, commits given up by consent, or the end of the job.
 */
final class Trouble {
  private final Lane lane;
  private final Context context;
  private final Policy policy;
  private final Abandonment abandonment;
  final Look look = new Look();

  /** The last error since the lane made progress, unless a read has shown a problem since. */
  @Nullable private Failure failure;

  @Nullable private Suspicion suspicion;

  /** Runs while the lane is held. */
  @Nullable private Timer reminder;

  /** The commit timeout, once it has run out. */
  @Nullable private String timeout;

  private boolean stalled;
  private Fate fate = Fate.GOES_ON;

  /** Where the trouble has led. */
  enum Fate {
    GOES_ON,
    REFUSED,
    TIMED_OUT,
    FORGOTTEN
  }

  Trouble(Lane lane, Context context) {
    this.lane = lane;
    this.context = context;
    this.policy = context.policy;
    this.abandonment = new Abandonment(lane, context);
  }

  Fate fate() {
    return fate;
  }

  boolean stopsJob() {
    return fate == Fate.REFUSED || fate == Fate.TIMED_OUT;
  }

  boolean isClear() {
    return failure == null && suspicion == null;
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** Whether the answers that it is getting will soon tell if the user's token applies. */
  boolean mayAbandon() {
    boolean answers = !stalled && (failure == null || failure.kind() != Failure.Kind.OUTAGE);
    return fate == Fate.GOES_ON && reminder == null && answers && abandonment.isAskedFor();
  }

  boolean wasRejected() {
    return failure != null && failure.kind() == Failure.Kind.REJECTION;
  }

  Failure failure() {
    return Objects.requireNonNullElse(failure, Failure.NO_ANSWER);
  }

  String timeout() {
    return requireNonNull(timeout);
  }

  /** The problem that has lasted, if there is one. */
  @Nullable
  Problem problem() {
    return suspicion != null && suspicion.isBelieved() ? suspicion.problem() : null;
  }

  /** The problem that the last read has shown, whether or not it has lasted. */
  @Nullable
  Problem suspected() {
    return suspicion == null ? null : suspicion.problem();
  }

  boolean suspectsAhead() {
    return suspicion != null && suspicion.problem().isAhead();
  }

  /** Whether a table that answers is about to be found fit or unfit. */
  boolean awaitsVerdict() {
    return fate == Fate.GOES_ON
        && !stalled
        && failure == null
        && (suspicion == null ? lane.isCalling() : !suspicion.isBelieved());
  }

  /** Whether the user has retired the table, and a restore need not wait for it. */
  boolean isRetired() {
    return lane.isIdle() && !isFixed() && policy.retired().matches(lane.target().table());
  }

  private boolean isFixed() {
    FixedTarget fixed = policy.fixed();
    return fixed != null
        && policy.trial().insteadOf(fixed.branch()).equals(lane.target().branch())
        && lane.state().isOf(fixed.tableUuid());
  }

  /** Starts the look of a restore. */
  void lookFirst() {
    if (!isRetired()) {
      look.open();
      lane.read(Request.Freshness.FRESH, Action.Pace.IN_TURN);
    } else if (lane.state().findings().presence() != Findings.Presence.UNREADABLE) {
      look.open();
      lane.call(new Request.Listing(), Action.Pace.IN_TURN);
    }
  }

  /** Gives the table one more chance to be read. */
  void lookAgain() {
    if (fate != Fate.GOES_ON || isRetired()) {
      return;
    }
    if (!lane.isCalling()) {
      look.openForOneTry();
      lane.read(Request.Freshness.RELOADED, Action.Pace.IN_TURN);
    } else if (stalled || failure != null) {
      look.open();
      look.grace(this::start);
    } else {
      look.openForOneTry();
    }
  }

  /** A takeover has opened the lane, so what was wrong with it may be no longer. */
  void judgeAgain() {
    if (suspicion != null && fate != Fate.FORGOTTEN) {
      suspicion = null;
      fate = Fate.GOES_ON;
      lookAgain();
    }
  }

  /** The request has ended. Tells whether the lane is still to act on its answer. */
  boolean answered() {
    look.recovering |= stalled || failure != null;
    stalled = false;
    return fate == Fate.GOES_ON;
  }

  void listed(boolean listed) {
    if (listed && !lane.hasDue()) {
      look.close();
    } else {
      lane.read(Request.Freshness.FRESH, Action.Pace.NOW);
    }
  }

  void missing() {
    if (suspectsAhead()) {
      believe();
      return;
    }
    if (lane.isIdle() && !isRetired()) {
      suspicion = null;
      boolean knownBefore = lane.state().findings().presence() == Findings.Presence.MISSING;
      if (look.isOpen() && !knownBefore && !look.isAtLastTry()) {
        look.grace(this::start);
      } else {
        defer(Findings.Presence.MISSING, null);
        look.wantsAnother &= !knownBefore;
      }
      return;
    }
    unanswered();
    lane.distrustFiles();
    suspect(new Problem.Missing());
  }

  /** The look goes on for a grace, in case the table shows up after all. */
  private void unanswered() {
    if (look.isAtLastTry()) {
      look.giveUp();
    } else if (look.isOpen()) {
      look.grace(this::start);
    }
  }

  /** An idle table that shows nothing keeps its state, and is checked when it is next written. */
  private void defer(Findings.Presence presence, @Nullable Failure cause) {
    look.giveUp();
    // Only a retired table's own no is a reason never to look at it again.
    if (cause == null || (isRetired() && cause.kind() != Failure.Kind.OUTAGE)) {
      lane.update(lane.state().with(lane.state().findings().with(presence)));
    }
    context.deferrals.note(
        lane,
        cause == null ? Deferrals.Kind.MISSING : Deferrals.Kind.UNREADABLE,
        cause == null ? null : cause.text());
  }

  /** A read, a search or a check has failed. */
  void failed(Failure error) {
    if (suspectsAhead()) {
      believe();
    } else if (lane.hasDue()) {
      if (problem() == null) {
        // What was not shown all along has not lasted.
        suspicion = null;
      }
      unanswered();
      retry(error);
    } else if (look.isOpen() && !look.isAtLastTry()) {
      failure = error;
      look.grace(this::start);
      context.act(new Action.Retry(lane, null));
      lane.read(Request.Freshness.RELOADED, Action.Pace.BACK_OFF);
    } else {
      suspicion = null;
      defer(Findings.Presence.UNREADABLE, error);
    }
  }

  /**
   * The table does not show the last attempt. Tells whether the lane has been sent on from here.
   */
  boolean attemptFailed(Failure error) {
    boolean conflict = error.kind() == Failure.Kind.CONFLICT;
    if (conflict && failure == null) {
      // Losing one race is no reason to wait.
      failure = error;
      context.act(new Action.Retry(lane, null));
      return false;
    }
    if (!conflict) {
      lane.distrustFiles();
    }
    retry(error);
    return true;
  }

  private void retry(Failure error) {
    failure = error;
    if (abandonsRejected()) {
      return;
    }
    abandonment.retrying(error);
    // A held lane has its reminder.
    context.act(new Action.Retry(lane, reminder == null ? error : null));
    lane.read(Request.Freshness.FRESH, Action.Pace.BACK_OFF);
  }

  /** A read has shown the problem. */
  void suspect(Problem problem) {
    failure = null;
    Timer.Length wait = waitBeforeBelieving(problem);
    if (suspicion == null) {
      suspicion = new Suspicion(problem, wait, this::start);
    } else {
      suspicion.shownAgain(problem, wait);
    }
    switch (suspicion.next()) {
      case REOPEN -> lane.read(Request.Freshness.REOPENED, Action.Pace.NOW);
      case BELIEVE -> believe();
      case WAIT -> {
        if (!lane.isIdle()) {
          lane.read(Request.Freshness.RELOADED, Action.Pace.BACK_OFF);
        }
      }
    }
  }

  @Nullable
  private Timer.Length waitBeforeBelieving(Problem problem) {
    if (lane.isIdle() && problem instanceof Problem.Replaced && isFixed()) {
      // Any wait would let a checkpoint take rows that could only be abandoned.
      return null;
    }
    // Nothing is lost by believing these too soon.
    boolean harmless =
        lane.isIdle() ? !problem.isGone() : !abandonment.becauseOf(problem).isEmpty();
    return problem.isAhead() || harmless ? Timer.Length.GRACE : Timer.Length.CONFIRMATION;
  }

  private void believe() {
    requireNonNull(suspicion).believe();
    Problem problem = suspicion.problem();
    List<Committable> consented = abandonment.becauseOf(problem);
    if (!consented.isEmpty()) {
      abandon(consented);
      if (problem.isGone() && lane.isIdle()) {
        forget();
      } else {
        lane.resume();
      }
    } else if (problem.isAhead() || (lane.isIdle() && problem.isGone() && isFixed())) {
      fate = Fate.REFUSED;
    } else if (lane.isIdle() && problem.isGone()) {
      forget();
    } else if (lane.isIdle()) {
      suspicion = null;
      context.deferrals.note(lane, Deferrals.Kind.UNFIT, Cause.inBrief(lane, problem, context));
    } else if (mayHold(problem)) {
      hold();
      lane.read(Request.Freshness.RELOADED, Action.Pace.BACK_OFF);
    } else {
      fate = Fate.REFUSED;
    }
  }

  /** Whether what it has found so far would at worst hold the lane, and not stop the job. */
  boolean canBeHeld() {
    return policy.holds()
        && !policy.rewind().always()
        && (suspicion == null || mayHold(suspicion.problem()));
  }

  private boolean mayHold(Problem problem) {
    boolean takesOver = problem instanceof Problem.Rewound && policy.rewind().always();
    boolean retired = problem.isGone() && policy.retired().matches(lane.target().table());
    return policy.holds() && !takesOver && !retired;
  }

  private void forget() {
    fate = Fate.FORGOTTEN;
    suspicion = null;
    look.close();
    context.deferrals.note(lane, Deferrals.Kind.FORGOTTEN, null);
  }

  /** A writer has sent files for the table after all, which need their refusal. */
  void remember() {
    fate = Fate.GOES_ON;
  }

  private boolean abandonsRejected() {
    List<Committable> commits = abandonment.becauseOf(failure());
    if (!commits.isEmpty()) {
      abandon(commits);
      lane.resume();
    }
    return !commits.isEmpty();
  }

  private void abandon(List<Committable> commits) {
    abandonment.giveUp(commits);
    look.close();
    over();
  }

  private void hold() {
    if (reminder == null) {
      context.act(new Action.Hold(lane.target(), true));
      remind();
    }
  }

  private void remind() {
    reminder = start(new Timer(Timer.Length.REMINDER));
    context.warn(Refusal.ofHeld(lane, context));
  }

  void rang(Timer timer) {
    if (fate != Fate.GOES_ON) {
      return;
    }
    if (timer == reminder) {
      remind();
    } else if (look.awaits(timer) && (stalled || lane.hasDue())) {
      look.giveUp();
    } else if (look.awaits(timer) && !lane.isCalling()) {
      lane.read(Request.Freshness.REOPENED, Action.Pace.IN_TURN);
    } else if (suspicion != null && suspicion.awaits(timer) && !lane.isCalling()) {
      suspicion.next();
      lane.read(Request.Freshness.REOPENED, Action.Pace.IN_TURN);
    }
  }

  void stalled() {
    stalled = true;
    if (fate == Fate.GOES_ON && suspectsAhead()) {
      believe();
    } else if (look.isOpen() && lane.isIdle()) {
      defer(Findings.Presence.UNREADABLE, Failure.NO_ANSWER);
    } else if (look.isOpen()) {
      look.giveUp();
    }
  }

  void timedOut(String after) {
    boolean confirming = suspicion != null && awaitsVerdict();
    if (fate != Fate.GOES_ON || !lane.hasDue() || confirming || abandonsRejected()) {
      return;
    }
    timeout = after;
    lane.distrustFiles();
    if (policy.holds() && context.waitingFor == null) {
      hold();
    } else {
      fate = problem() == null ? Fate.TIMED_OUT : Fate.REFUSED;
    }
  }

  /** A read has shown the table as the state knows it. Its files may still be in doubt. */
  void fits() {
    if (suspicion != null && !(suspicion.problem() instanceof Problem.Obstructed)) {
      suspicion = null;
    }
  }

  /** The table fits the state, though a commit has yet to prove that it takes one. */
  void unsuspect() {
    suspicion = null;
  }

  /** The lane has made progress, or has nothing left to do. */
  void over() {
    failure = null;
    suspicion = null;
    abandonment.reset();
    timeout = null;
    if (reminder != null) {
      reminder = null;
      context.act(new Action.Hold(lane.target(), false));
    }
  }

  private Timer start(Timer timer) {
    context.act(new Action.Start(lane, timer));
    return timer;
  }
}
