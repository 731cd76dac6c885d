package io.lineagesink.bench;

/** With {@code -Dbench.toy=true}, a benchmark is small enough to show quickly that it works. */
final class Size {
  static final boolean TOY = Boolean.getBoolean("bench.toy");

  private Size() {}

  static int of(int real, int toy) {
    return TOY ? toy : real;
  }
}
