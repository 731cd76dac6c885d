package io.lineagesink.testing;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Awkward names, for property tests. */
public final class AnyText {
  private static final List<String> PIECES =
      List.of(
          "a", "Z", "7", ".", ";", "=", ",", "%", "+", " ", "/", ":", "\n", "\0", "é", "表", "🧊",
          ";crc=");

  private AnyText() {}

  public static String of(Random random) {
    return random
        .ints(random.nextInt(12), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }
}
