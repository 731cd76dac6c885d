package io.lineagesink.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;

/** Measures what the JVM keeps alive. */
final class Heap {
  private Heap() {}

  static double liveMegabytes() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    // The second collection takes what only a cleaner or a weak reference had kept.
    memory.gc();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed() / 1e6;
  }
}
