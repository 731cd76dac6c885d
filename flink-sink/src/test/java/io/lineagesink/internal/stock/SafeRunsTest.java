package io.lineagesink.internal.stock;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SafeRunsTest {
  private final SafeRuns runs = new SafeRuns(Duration.ofMillis(200));

  @Test
  void noRunIsSafeBeforeTheFirstCommit() {
    assertThat(LongStream.of(Long.MIN_VALUE, 0, 1000, Long.MAX_VALUE)).noneMatch(runs::include);
  }

  @Test
  void aRunIsSafeFromTheCommitUntilHalfTheMinimumAgeAfterItsCheckpoint() {
    runs.caughtUp(1000, 1010);

    assertThat(safe()).containsExactlyElementsOf(between(1010, 1100));
  }

  @Test
  void aLongRunStaysSafeWhileCommitsKeepUp() {
    runs.caughtUp(1000, 1010);
    runs.caughtUp(1080, 1090);

    assertThat(safe()).containsExactlyElementsOf(between(1010, 1180));
  }

  @Test
  void aLaterCommitDoesNotExcuseARunThatBeganDuringAStall() {
    runs.caughtUp(1000, 1010);
    runs.caughtUp(1500, 1510);

    assertThat(safe()).containsExactlyElementsOf(between(1510, 1600));
  }

  @Test
  void aCommitThatTookLongerThanTheMinimumAgeMakesNoRunSafe() {
    runs.caughtUp(1000, 1300);

    assertThat(safe()).isEmpty();
  }

  private List<Long> safe() {
    return between(0, 2000).stream().filter(runs::include).toList();
  }

  private static List<Long> between(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }
}
