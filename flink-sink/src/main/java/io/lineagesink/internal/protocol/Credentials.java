package io.lineagesink.internal.protocol;

import java.util.List;
import java.util.regex.Pattern;

/** Where credentials stand in text that others wrote, such as a driver's or a server's errors. */
public final class Credentials {
  public static final String HIDDEN = "***";

  /** Matches a part of the name of a property or parameter whose value is secret. */
  public static final String WORDS =
      "secret|passw|pwd|token|credential|authorization|cookie|signature|sas|"
          + "(?:access|account|api|private|sse|shared|decryption|encryption)[-_.]?key";

  /** Matches the start of a JDBC URL. Each driver has its own place for a password after it. */
  public static final String JDBC = "jdbc:(?!sqlite:)[\\w-]+:";

  /** Each matches what leads up to a secret in a URL, and the secret, as two groups. */
  public static final List<Pattern> IN_URLS =
      List.of(
          Pattern.compile("(://[^/:@\\s]{0,256}:)([^/\\s]+)(?=@)"),
          Pattern.compile("(?i)([?&;][\\w.-]{0,40}(?:" + WORDS + ")[\\w.-]{0,40}=)([^&;\\s]+)"));

  private Credentials() {}

  /** Hides whatever a URL marks as a credential. */
  public static String hideInUrls(String text) {
    if (text.indexOf('@') < 0 && text.indexOf('=') < 0) {
      return text;
    }
    String hidden = text;
    for (Pattern pattern : IN_URLS) {
      hidden = pattern.matcher(hidden).replaceAll("$1" + HIDDEN);
    }
    return hidden;
  }
}
