package io.lineagesink.testing;

import io.lineagesink.internal.commit.Machine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** One thread, and a clock that only sleeping advances. */
public final class ManualMachine implements Machine {
  private final List<Duration> sleeps = new ArrayList<>();
  private long now = 1_000_000_000_000L;

  public List<Duration> sleeps() {
    return sleeps;
  }

  @Override
  public Executor tables() {
    return Runnable::run;
  }

  @Override
  public Executor storage() {
    return Runnable::run;
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public void sleep(Duration duration) {
    if (sleeps.size() > 1000) {
      throw new AssertionError("The committer retries without end");
    }
    sleeps.add(duration);
    now += duration.toNanos();
  }

  @Override
  public double jitter() {
    return 0.5;
  }

  @Override
  public void close() {}
}
