package io.lineagesink.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ThrottleTest {

  static Stream<RuntimeException> throttling() {
    return Stream.of(
        new ServiceUnavailableException("later"),
        new IllegalStateException("Unable to process (code: 429, type: null)"),
        new IllegalStateException(new IllegalStateException("Rate exceeded")));
  }

  @ParameterizedTest
  @MethodSource("throttling")
  void throttlingHalvesTheRequestsInFlightAndSuccessAddsOne(RuntimeException error)
      throws Exception {
    Throttle throttle = new Throttle(8);
    for (int i = 0; i < 8; i++) {
      throttle.enter();
    }
    List<Integer> limits = new ArrayList<>();
    for (Throwable outcome :
        Arrays.asList(null, new CommitFailedException("busy"), error, error, error, null, null)) {
      throttle.exit(outcome);
      limits.add(throttle.limit());
    }
    assertThat(limits).containsExactly(8, 8, 3, 1, 1, 2, 3);
  }

  @Test
  @org.junit.jupiter.api.Timeout(60)
  void aRequestWaitsForAFreePlace() throws Exception {
    Throttle throttle = new Throttle(1);
    throttle.enter();
    Thread second = new Thread(() -> assertThatCode(throttle::enter).doesNotThrowAnyException());
    second.setDaemon(true);
    second.start();
    while (second.isAlive() && second.getState() != Thread.State.WAITING) {
      Thread.onSpinWait();
    }
    assertThat(second.isAlive()).isTrue();
    throttle.exit(null);
    second.join();
  }
}
