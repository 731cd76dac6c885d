package io.lineagesink.simulation;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** Every choice of one schedule, drawn from its seed. */
final class Dice {
  private final SplittableRandom random;
  private final Set<Fault> allowed = EnumSet.noneOf(Fault.class);
  private final Map<Fault, Long> fired = new EnumMap<>(Fault.class);
  private final List<String> trace = new ArrayList<>();
  private boolean calm;
  private long events;

  Dice(long seed) {
    random = new SplittableRandom(seed);
    // With every fault in every schedule, the harsh ones would hide the subtle ones.
    int share = 30 + below(50);
    for (Fault fault : Fault.values()) {
      if (chance(share)) {
        allowed.add(fault);
      }
    }
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  long anyLong() {
    return random.nextLong();
  }

  boolean chance(int percent) {
    return below(100) < percent;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  boolean allows(Fault fault) {
    return !calm && allowed.contains(fault);
  }

  /** Draws whether the fault happens now, and counts it if so. */
  boolean fires(Fault fault, int percent) {
    boolean fires = allows(fault) && chance(percent);
    if (fires) {
      fired(fault, "");
    }
    return fires;
  }

  void fired(Fault fault, Object detail) {
    fired.merge(fault, 1L, Long::sum);
    events += fault == Fault.COMMIT_LANDED ? 0 : 1;
    note(fault + " " + detail);
  }

  /** Grows with each fault. */
  long events() {
    return events;
  }

  boolean calm() {
    return calm;
  }

  void calmly(Runnable steps) {
    boolean before = calm;
    calm = true;
    steps.run();
    calm = before;
  }

  void note(String step) {
    trace.add(step);
  }

  List<String> trace() {
    return trace;
  }

  Map<Fault, Long> counts() {
    return fired;
  }
}
