package io.lineagesink.cli.internal.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final StringWriter shown = new StringWriter();
  private final AtomicLong nanos = new AtomicLong();
  private final Progress progress = new Progress(new PrintWriter(shown), nanos::get);

  @Test
  void shortWorkShowsNothing() {
    progress.show("Reading", 1, 2);
    progress.clear();

    assertThat(shown.toString()).isEmpty();
  }

  @Test
  void longWorkShowsOneLineAndThenClearsIt() {
    nanos.addAndGet(Duration.ofSeconds(1).toNanos());
    progress.show("Reading", 1, 2000);
    progress.show("Reading", 2, 2000);
    progress.clear();

    String line = "Reading: 1 of 2,000";
    assertThat(shown.toString()).isEqualTo("\r\r" + line + "\r" + " ".repeat(line.length()) + "\r");
  }
}
