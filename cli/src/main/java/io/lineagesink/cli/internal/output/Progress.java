package io.lineagesink.cli.internal.output;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;
import javax.annotation.Nullable;

/** One line that is rewritten in place. Short work, and work without a terminal, shows none. */
public final class Progress {
  private static final long INTERVAL_NANOS = Duration.ofMillis(250).toNanos();

  @Nullable private final PrintWriter terminal;
  private final LongSupplier nanoTime;
  private long shownAt;
  private int shownLength;

  Progress(@Nullable PrintWriter terminal, LongSupplier nanoTime) {
    this.terminal = terminal;
    this.nanoTime = nanoTime;
    this.shownAt = nanoTime.getAsLong();
  }

  public synchronized void show(String work, long done, long total) {
    long now = nanoTime.getAsLong();
    if (now - shownAt >= INTERVAL_NANOS) {
      shownAt = now;
      replace(work + ": " + Words.number(done) + " of " + Words.number(total));
    }
  }

  public synchronized void clear() {
    if (shownLength > 0) {
      replace("");
    }
  }

  private void replace(String text) {
    if (terminal != null) {
      terminal.print("\r" + " ".repeat(shownLength) + "\r" + text);
      terminal.flush();
      shownLength = text.length();
    }
  }
}
