package io.lineagesink.examples.demo;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prints lines in which the user's text cannot move the cursor or start another line. */
final class Terminal {
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private final PrintWriter out;

  Terminal(PrintWriter out) {
    this.out = out;
  }

  static PrintWriter writer(OutputStream stream) {
    return new PrintWriter(stream, true, StandardCharsets.UTF_8);
  }

  static boolean printsUnchanged(String text) {
    return !CONTROL.matcher(text).find();
  }

  /** For example "1 row" or "1,707 rows". */
  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  void line(String text) {
    out.println(CONTROL.matcher(text).replaceAll(match -> escape(match.group().charAt(0))));
    out.flush();
  }

  private static String escape(char control) {
    return Matcher.quoteReplacement(String.format(Locale.ROOT, "\\u%04X", (int) control));
  }
}
