package io.lineagesink.bench;

import io.lineagesink.bench.rig.Contender;
import java.util.List;

/** Lets the sinks take turns, so that a drift in the machine's speed falls on both. */
final class Turns {
  interface Turn {
    void take(Contender contender) throws Exception;
  }

  private Turns() {}

  /** Gives each sink {@code rounds} turns; who goes first alternates. */
  static void take(int rounds, Turn turn) throws Exception {
    for (int round = 0; round < rounds; round++) {
      List<Contender> order =
          round % 2 == 0
              ? List.of(Contender.STOCK, Contender.LINEAGE)
              : List.of(Contender.LINEAGE, Contender.STOCK);
      for (Contender contender : order) {
        turn.take(contender);
      }
    }
  }
}
