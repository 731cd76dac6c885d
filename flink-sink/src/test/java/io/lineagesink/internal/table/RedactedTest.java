package io.lineagesink.internal.table;

import static org.apache.flink.util.ExceptionUtils.stringifyException;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactedTest {
  @ParameterizedTest
  @CsvSource({
    "https://job:hunter2@catalog/v1 is down, https://job:***@catalog/v1 is down",
    "https://catalog/v1?token=hunter2&db=x is down, https://catalog/v1?token=***&db=x is down",
    "no route to jdbc:oracle:thin:job/hunter2@db, no route to jdbc:oracle:***",
    "s3://lake/t/day=2026-01-01/a.parquet is slow, s3://lake/t/day=2026-01-01/a.parquet is slow"
  })
  void messageKeepsEverythingButItsCredentials(String message, String shown) {
    assertThat(Redacted.text(new IllegalStateException(message)))
        .isEqualTo("java.lang.IllegalStateException: " + shown);
  }

  @Test
  void errorWithoutCredentialsIsPassedOnAsItIs() {
    Throwable error = new IllegalStateException("down", new IllegalStateException("day=1"));
    error.addSuppressed(new IllegalStateException("not closed"));
    assertThat(Redacted.of(error)).isSameAs(error);
  }

  @Test
  void circleOfCausesEnds() {
    Throwable first = new IllegalStateException("first");
    first.initCause(new IllegalStateException("second", first));
    assertThat(stringifyException(Redacted.of(first))).contains("first", "second");
  }
}
