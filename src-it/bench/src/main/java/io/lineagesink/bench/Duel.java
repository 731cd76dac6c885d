package io.lineagesink.bench;

import io.lineagesink.bench.rig.Contender;
import io.lineagesink.bench.rig.Job;
import io.lineagesink.bench.rig.Rig;
import io.lineagesink.bench.rig.Workload;
import java.io.IOException;

/** A job for each sink, on the same workload. One idles while the other is measured. */
record Duel(Job stock, Job lineage) implements AutoCloseable {
  static Duel start(Rig rig, Workload workload) throws Exception {
    return new Duel(rig.start(Contender.STOCK, workload), rig.start(Contender.LINEAGE, workload));
  }

  Job job(Contender contender) {
    return contender == Contender.STOCK ? stock : lineage;
  }

  /** Commits {@code rounds} times with each sink, to fill caches and let the JIT compiler work. */
  void warmUp(int rounds) throws Exception {
    Turns.take(rounds, contender -> job(contender).commitRound());
  }

  @Override
  public void close() throws IOException {
    try (stock) {
      lineage.close();
    }
  }
}
