package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/** What the lanes want done. The engine does it, in order. */
public sealed interface Action {

  /** Makes the request, and gives the lane its answer. */
  record Call(Lane lane, Request request, Pace pace) implements Action {}

  /** When a request starts. */
  enum Pace {
    /** At once, with no other branch's commit in between. */
    NOW,
    /** When other tables have had their turn. */
    IN_TURN,
    /** After a wait that grows until the lane makes progress. */
    BACK_OFF
  }

  /** Gives the lane {@link Event.Rang} after the wait. */
  record Start(Lane lane, Timer timer) implements Action {}

  /** A commit is proven to be in its table. */
  record Report(Lane lane, Landed landed) implements Action {}

  /** A commit will never be made. */
  record GiveUp(Lane lane, Committable committable, Loss loss) implements Action {}

  /** Why a commit is given up. */
  enum Loss {
    /** The user's token names it. */
    ABANDONED,
    /** A takeover cannot show it in the table, and must not add its files twice. */
    DROPPED
  }

  /** A read or a commit is being tried again, after this error if that is worth a warning. */
  record Retry(Lane lane, @Nullable Failure failure) implements Action {}

  /** The target has become held, or is held no longer. */
  record Hold(Target target, boolean held) implements Action {}

  /** Something that an operator should know. */
  record Warn(String text) implements Action {}

  /**
   * The job must fail.
   *
   * @param inFull for the log, if the error's text may leave something out
   */
  record Stop(RuntimeException error, @Nullable String inFull) implements Action {}
}
