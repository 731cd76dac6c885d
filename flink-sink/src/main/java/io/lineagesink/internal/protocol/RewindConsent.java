package io.lineagesink.internal.protocol;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The value of {@code lineage.accept-rewind}: {@code always}, or tokens joined by commas. One job
 * may hold several sinks, so tokens of other lineages do nothing.
 *
 * <p>A token is a lineage ID, an epoch, and a digest of each rolled-back target that its refusal
 * listed. So it does not accept the loss of rows that nobody was told of.
 *
 * @param epochs the epoch that a token allows, by lineage ID
 * @param names each digest, behind its token's lineage ID and epoch
 */
public record RewindConsent(boolean always, Map<String, Integer> epochs, Set<String> names) {
  public static final String KEY = "lineage.accept-rewind";
  static final RewindConsent NONE = new RewindConsent(false, Map.of(), Set.of());

  private static final Pattern TOKEN =
      Pattern.compile("([0-9a-f]{32})-([1-9][0-9]{0,8})((?:-[0-9a-f]{8})*+)");

  static String token(Lineage lineage, int epoch, List<Target> rolledBack) {
    return lineage.id()
        + "-"
        + epoch
        + rolledBack.stream()
            .map(target -> "-" + Digest.of(8, target.table(), target.branch()))
            .collect(Collectors.joining());
  }

  /** Reads the option's value; an empty one consents to nothing. */
  public static RewindConsent parse(String value) {
    if (value.isBlank()) {
      return NONE;
    }
    if (value.strip().equalsIgnoreCase("always")) {
      return new RewindConsent(true, Map.of(), Set.of());
    }
    Map<String, Integer> epochs = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (String token : value.split(",", -1)) {
      Matcher parts = TOKEN.matcher(token.strip());
      if (!parts.matches()) {
        throw new IllegalArgumentException(
            "Invalid %s: %s (must be the token that a refusal printed, or 'always')"
                .formatted(KEY, Text.excerpt(value)));
      }
      epochs.merge(parts.group(1), Integer.parseInt(parts.group(2)), Math::max);
      Stream.of(parts.group(3).split("-", -1))
          .skip(1)
          .forEach(digest -> names.add(parts.group(1) + "-" + parts.group(2) + "-" + digest));
    }
    return new RewindConsent(false, Map.copyOf(epochs), Set.copyOf(names));
  }

  /** The epoch that the token asks for, if it is still unused. */
  OptionalInt tokenEpoch(Lineage lineage, int stateEpoch, int highestEpoch) {
    int asked = epochs.getOrDefault(lineage.id(), 0);
    return asked > stateEpoch && asked > highestEpoch ? OptionalInt.of(asked) : OptionalInt.empty();
  }

  /** Whether the takeover with this epoch accepts that the target was rolled back. */
  boolean acceptsRollback(Lineage lineage, int epoch, Target target) {
    return always || names(lineage, epoch, target);
  }

  boolean names(Lineage lineage, int epoch, Target target) {
    return names.contains(token(lineage, epoch, List.of(target)));
  }

  /** Whether a rewind is accepted unasked. A job that has been taken over stays stopped. */
  boolean acceptsUnasked(int stateEpoch, int highestEpoch) {
    return always && highestEpoch <= stateEpoch;
  }
}
