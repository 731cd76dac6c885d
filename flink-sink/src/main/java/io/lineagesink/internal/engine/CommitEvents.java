package io.lineagesink.internal.engine;

import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.Target;
import java.time.Duration;

/** What the engine reports. All but {@link #opened} come on the thread that drives it. */
public interface CommitEvents {
  /** The table was loaded; its full name includes the catalog's. */
  void opened(String table, String fullName);

  /** A read or a commit is being tried again. */
  void retried(String table);

  /** A commit was sent, and answered with an error other than a conflict. */
  void unknownOutcome(String table);

  /** A commit is proven to be in its table, this long after the work on it began. */
  void landed(Landed landed, Duration duration);

  /** A commit will never be made. */
  void givenUp(Committable committable, Action.Loss loss);

  /** The target has become held, or is held no longer. */
  void held(Target target, boolean held);
}
