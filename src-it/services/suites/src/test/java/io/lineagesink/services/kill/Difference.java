package io.lineagesink.services.kill;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How the rows of a table differ from those it should hold. */
record Difference(int expected, int missing, int extra) {
  static Difference between(List<String> expected, List<String> actual) {
    Map<String, Integer> surplus = new HashMap<>();
    actual.forEach(line -> surplus.merge(line, 1, Integer::sum));
    expected.forEach(line -> surplus.merge(line, -1, Integer::sum));
    return new Difference(
        expected.size(),
        surplus.values().stream().mapToInt(count -> Math.max(0, -count)).sum(),
        surplus.values().stream().mapToInt(count -> Math.max(0, count)).sum());
  }
}
