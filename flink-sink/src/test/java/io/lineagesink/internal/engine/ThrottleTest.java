package io.lineagesink.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lineagesink.internal.protocol.Failure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ThrottleTest {

  private static Throwable restCommitError(int status) {
    ErrorResponse answer = ErrorResponse.builder().responseCode(status).withMessage("no").build();
    return catchThrowable(() -> ErrorHandlers.tableCommitHandler().accept(answer));
  }

  static Stream<Throwable> throttling() {
    return Stream.of(
        new ServiceUnavailableException("later"),
        restCommitError(429),
        restCommitError(503),
        new IllegalStateException(new IllegalStateException("Rate exceeded")));
  }

  /** Fills every place, ends all those calls alike, and returns the limit after that. */
  private static int wave(Throttle throttle, Throwable outcome) {
    long ticket = throttle.ticket();
    for (int active = throttle.limit(); active > 0; active--) {
      throttle.ended(ticket, outcome == null ? null : failure(outcome), active);
    }
    return throttle.limit();
  }

  private static Failure failure(Throwable error) {
    return new Failure(Failure.Kind.OUTAGE, "", error);
  }

  @ParameterizedTest
  @MethodSource("throttling")
  void aWaveOfThrottlingHalvesTheLimitOnceAndAWaveOfSuccessAddsOne(Throwable error)
      throws Exception {
    Throttle throttle = new Throttle(12);
    Throwable conflict = new CommitFailedException("busy");
    List<Integer> limits = new ArrayList<>();
    for (Throwable outcome :
        Arrays.asList(null, conflict, error, conflict, error, error, error, null, null)) {
      limits.add(wave(throttle, outcome));
    }
    assertThat(limits).containsExactly(12, 12, 6, 6, 3, 2, 2, 3, 4);
    assertThat(wave(new Throttle(1), error)).isEqualTo(1);
  }

  @Test
  void theLimitFallsBelowWhatWasInFlight() throws Exception {
    Throttle throttle = new Throttle(64);
    throttle.ended(throttle.ticket(), failure(new ServiceUnavailableException("later")), 8);

    assertThat(throttle.limit()).isEqualTo(4);
  }
}
