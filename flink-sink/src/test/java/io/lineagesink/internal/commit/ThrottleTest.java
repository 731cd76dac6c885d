package io.lineagesink.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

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
  private static int wave(Throttle throttle, Throwable outcome) throws InterruptedException {
    List<Long> tickets = new ArrayList<>();
    while (tickets.size() < throttle.limit()) {
      tickets.add(throttle.enter());
    }
    tickets.forEach(ticket -> throttle.exit(ticket, outcome));
    return throttle.limit();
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
    for (int i = 0; i < 7; i++) {
      throttle.enter();
    }
    throttle.exit(throttle.enter(), new ServiceUnavailableException("later"));
    assertThat(throttle.limit()).isEqualTo(4);
  }

  @Test
  @org.junit.jupiter.api.Timeout(60)
  void aRequestWaitsForAFreePlace() throws Exception {
    Throttle throttle = new Throttle(1);
    long ticket = throttle.enter();
    Thread second = new Thread(() -> assertThatCode(throttle::enter).doesNotThrowAnyException());
    second.setDaemon(true);
    second.start();
    while (second.isAlive() && second.getState() != Thread.State.WAITING) {
      Thread.onSpinWait();
    }
    assertThat(second.isAlive()).isTrue();
    throttle.exit(ticket, null);
    second.join();
  }
}
