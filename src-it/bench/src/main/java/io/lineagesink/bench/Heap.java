package io.lineagesink.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;

/** Measures what the JVM keeps alive. */
final class Heap {
  private Heap() {}

  /** Collects until nothing more goes: finalizers and cleaners free their part between two runs. */
  static double liveMegabytes() throws InterruptedException {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    double least = Double.MAX_VALUE;
    for (int steady = 0; steady < 3; ) {
      memory.gc();
      double used = memory.getHeapMemoryUsage().getUsed() / 1e6;
      steady = used < least - 0.1 ? 0 : steady + 1;
      least = Math.min(least, used);
      Thread.sleep(300);
    }
    return least;
  }
}
