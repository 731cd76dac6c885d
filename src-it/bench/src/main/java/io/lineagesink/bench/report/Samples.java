package io.lineagesink.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The values that one sink gave for one figure. */
public final class Samples {
  private final List<Double> sorted = new ArrayList<>();

  /** Adds a value. */
  public void add(double value) {
    sorted.add(value);
    Collections.sort(sorted);
  }

  /** {@return the median of the values, of which there must be some} */
  public double median() {
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  boolean isEmpty() {
    return sorted.isEmpty();
  }

  /** {@return the median, and the lowest and highest value if they differ} */
  String summary() {
    if (isEmpty()) {
      return "-";
    }
    String low = rounded(sorted.get(0));
    String high = rounded(sorted.get(sorted.size() - 1));
    return low.equals(high) ? low : rounded(median()) + " (" + low + "-" + high + ")";
  }

  static String rounded(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
