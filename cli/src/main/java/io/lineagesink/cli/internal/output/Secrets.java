package io.lineagesink.cli.internal.output;

import io.lineagesink.internal.protocol.Credentials;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Removes credentials from text that others wrote, such as a driver's or a server's errors. */
final class Secrets {
  private static final Pattern SECRET_KEY = Pattern.compile("(?i)^header\\.|" + Credentials.WORDS);
  private static final Pattern JDBC_URL = Pattern.compile("(?is)" + Credentials.JDBC + "(.+)");

  // Longest first, so that a part of one secret does not leave the rest of it showing.
  private final Set<String> values =
      new TreeSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  void learn(String key, String value) {
    if (SECRET_KEY.matcher(key).find() && !value.matches("(?i)true|false")) {
      add(value);
      // "client:secret" and "Bearer token" reach a server, and its errors, in parts.
      add(value.substring(Math.max(value.indexOf(':'), value.indexOf(' ')) + 1));
    }
    Matcher jdbc = JDBC_URL.matcher(value);
    if (jdbc.matches() && (value.contains("@") || SECRET_KEY.matcher(value).find())) {
      add(jdbc.group(1));
    }
    for (Pattern pattern : Credentials.IN_URLS) {
      pattern.matcher(value).results().forEach(match -> add(match.group(2)));
    }
  }

  private void add(String value) {
    if (!value.isBlank()) {
      values.add(value);
    }
  }

  /** Hides the values that were learned, and whatever a URL marks as a credential. */
  String hide(String text) {
    String hidden = text;
    for (String value : values) {
      hidden = hidden.replace(value, Credentials.HIDDEN);
    }
    return Credentials.hideInUrls(hidden);
  }
}
