package io.lineagesink.services.kill;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A short kill run, with one fault of each kind. {@link LongKillRun} plays more. */
@Tag("external")
class KillIT {
  private static final long SEED = 1;

  @Test
  void tablesEqualTheTopic() throws Exception {
    try (KillRun run = new KillRun("LINEAGE", SEED)) {
      assertExact(
          run.play(Step.plan(SEED, Step.Kind.values().length, Step.Upkeep.COMPACT_AND_EXPIRE)));
    }
  }

  static void assertExact(KillRun.Result result) {
    assertThat(result.repairs()).isEmpty();
    assertThat(result.deadFiles()).isZero();
    assertThat(result.java())
        .containsOnlyKeys(SinkTables.TABLES)
        .allSatisfy(
            (table, difference) -> {
              assertThat(difference.expected()).isPositive();
              assertThat(difference).isEqualTo(new Difference(difference.expected(), 0, 0));
            });
    assertThat(result.upserts()).contains(new Difference(9, 0, 0));
    assertThat(result.python()).isEqualTo(result.java());
  }
}
