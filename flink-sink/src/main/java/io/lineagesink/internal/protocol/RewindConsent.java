package io.lineagesink.internal.protocol;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The value of {@code lineage.accept-rewind}: {@code always}, or tokens joined by commas. One job
 * may hold several sinks, so tokens of other lineages do nothing.
 *
 * @param epochs the epoch that a token allows, by lineage ID
 */
public record RewindConsent(boolean always, Map<String, Integer> epochs) {
  public static final String KEY = "lineage.accept-rewind";
  public static final RewindConsent NONE = new RewindConsent(false, Map.of());

  private static final Pattern TOKEN = Pattern.compile("([0-9a-f]{32})-([1-9][0-9]{0,8})");

  public static String token(Lineage lineage, int epoch) {
    return lineage.id() + "-" + epoch;
  }

  /** Reads the option's value; an empty one consents to nothing. */
  public static RewindConsent parse(String value) {
    if (value.isBlank()) {
      return NONE;
    }
    if (value.strip().equalsIgnoreCase("always")) {
      return new RewindConsent(true, Map.of());
    }
    Map<String, Integer> epochs = new HashMap<>();
    for (String token : value.split(",", -1)) {
      Matcher parts = TOKEN.matcher(token.strip());
      if (!parts.matches()) {
        throw new IllegalArgumentException(
            "Invalid %s: %s (must be the token that a refusal printed, or 'always')"
                .formatted(KEY, Text.excerpt(value)));
      }
      epochs.merge(parts.group(1), Integer.parseInt(parts.group(2)), Math::max);
    }
    return new RewindConsent(false, Map.copyOf(epochs));
  }

  /** The epoch that the token asks for, if it is still unused. */
  public OptionalInt tokenEpoch(Lineage lineage, int stateEpoch, int highestEpoch) {
    int asked = epochs.getOrDefault(lineage.id(), 0);
    return asked > stateEpoch && asked > highestEpoch ? OptionalInt.of(asked) : OptionalInt.empty();
  }

  /** Whether a rewind is accepted unasked. A job that has been taken over stays stopped. */
  public boolean acceptsUnasked(int stateEpoch, int highestEpoch) {
    return always && highestEpoch <= stateEpoch;
  }
}
