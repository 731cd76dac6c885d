package io.lineagesink.internal.protocol;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The value of {@code lineage.abandon-pending}: tokens joined by commas. A token is a lineage ID
 * and a digest of each committable that it names, so it cannot give up any other.
 */
public record AbandonConsent(Set<String> names) {
  public static final String KEY = "lineage.abandon-pending";
  public static final AbandonConsent NONE = new AbandonConsent(Set.of());

  private static final Pattern LINEAGE = Pattern.compile("[0-9a-f]{32}");
  private static final Pattern COMMITTABLE = Pattern.compile("[0-9a-f]{12}");

  public static String token(Lineage lineage, List<Committable> committables) {
    return lineage.id()
        + committables.stream().map(c -> "-" + digest(c)).collect(Collectors.joining());
  }

  /** Reads the option's value; an empty one consents to nothing. */
  public static AbandonConsent parse(String value) {
    if (value.isBlank()) {
      return NONE;
    }
    Set<String> names = new HashSet<>();
    for (String token : value.split(",", -1)) {
      List<String> parts = List.of(token.strip().split("-", -1));
      List<String> digests = parts.subList(1, parts.size());
      if (!LINEAGE.matcher(parts.get(0)).matches()
          || digests.isEmpty()
          || !digests.stream().allMatch(COMMITTABLE.asMatchPredicate())) {
        throw new IllegalArgumentException(
            "Invalid %s: %s (must be the token that a refusal printed)"
                .formatted(KEY, Text.excerpt(value)));
      }
      digests.forEach(digest -> names.add(parts.get(0) + "-" + digest));
    }
    return new AbandonConsent(Set.copyOf(names));
  }

  public boolean covers(Committable committable) {
    return names.contains(token(committable.lineage(), List.of(committable)));
  }

  private static String digest(Committable committable) {
    Target target = committable.target();
    return Digest.of(12, target.table(), target.branch(), committable.stamp().toString());
  }
}
