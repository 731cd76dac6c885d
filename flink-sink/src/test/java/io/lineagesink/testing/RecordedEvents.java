package io.lineagesink.testing;

import io.lineagesink.internal.engine.CommitEvents;
import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps what an engine reports. */
public final class RecordedEvents implements CommitEvents {
  public final List<String> opened = Collections.synchronizedList(new ArrayList<>());
  public final AtomicInteger retries = new AtomicInteger();
  public final AtomicInteger unknownOutcomes = new AtomicInteger();
  public final List<Landed> landed = new ArrayList<>();
  public final List<Duration> durations = new ArrayList<>();
  public final List<Action.Loss> losses = new ArrayList<>();
  public final List<Target> held = new ArrayList<>();

  @Override
  public void opened(String table, String fullName) {
    opened.add(fullName);
  }

  @Override
  public void retried(String table) {
    retries.incrementAndGet();
  }

  @Override
  public void unknownOutcome(String table) {
    unknownOutcomes.incrementAndGet();
  }

  @Override
  public void landed(Landed commit, Duration duration) {
    landed.add(commit);
    durations.add(duration);
  }

  @Override
  public void givenUp(Committable committable, Action.Loss loss) {
    losses.add(loss);
  }

  @Override
  public void held(Target target, boolean isHeld) {
    if (isHeld) {
      held.add(target);
    } else if (!held.remove(target)) {
      throw new AssertionError(target + " was not held");
    }
  }
}
