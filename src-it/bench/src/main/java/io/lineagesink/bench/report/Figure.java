package io.lineagesink.bench.report;

import io.lineagesink.bench.rig.Contender;

/** One measured quantity, for either or both of the sinks. */
public record Figure(String label, Unit unit, Samples stock, Samples lineage) {
  /** What a figure counts. */
  public enum Unit {
    MILLIS("ms"),
    THOUSAND_ROWS_PER_SECOND("k rows/s"),
    REQUESTS("requests"),
    BYTES("bytes"),
    MEGABYTES("MB"),
    COUNT("");

    private final String symbol;

    Unit(String symbol) {
      this.symbol = symbol;
    }

    String symbol() {
      return symbol;
    }
  }

  /** {@return one sink's values} */
  public Samples of(Contender contender) {
    return contender == Contender.STOCK ? stock : lineage;
  }

  boolean comparable() {
    return !stock.isEmpty() && !lineage.isEmpty() && stock.median() > 0 && lineage.median() > 0;
  }

  /** {@return how many times better than the stock sink this sink is; below 1, it is worse} */
  double ratio() {
    double quotient = stock.median() / lineage.median();
    return unit == Unit.THOUSAND_ROWS_PER_SECOND ? 1 / quotient : quotient;
  }
}
