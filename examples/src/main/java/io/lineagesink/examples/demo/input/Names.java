package io.lineagesink.examples.demo.input;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.avro.AvroSchemaUtil;

/** Turns the user's text into names that are safe and distinct. */
public final class Names {
  private static final int MAX_LENGTH = 40;

  private Names() {}

  /** Text in quotes for a message, cut short if it is long. */
  public static String quote(String text) {
    boolean cut = text.codePointCount(0, text.length()) > MAX_LENGTH;
    String shown = cut ? text.substring(0, text.offsetByCodePoints(0, MAX_LENGTH)) + "..." : text;
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(shown)) + '"';
  }

  /** A table's name is also a directory's, on file systems that may ignore case. */
  static List<String> tables(List<String> routeValues) {
    return distinct(routeValues, Names::slug, UnaryOperator.identity());
  }

  /** Flink refuses a blank name, and Parquet files hold names with their punctuation escaped. */
  static List<String> columns(List<String> keys) {
    return distinct(keys, key -> key.isBlank() ? "_" : key, AvroSchemaUtil::makeCompatibleName);
  }

  private static String slug(String value) {
    String slug =
        Normalizer.normalize(value, Normalizer.Form.NFKD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "_")
            .replaceAll("^_|_$", "");
    return slug.isEmpty() ? "t" : slug.substring(0, Math.min(slug.length(), MAX_LENGTH));
  }

  /** Text that is fine as it is keeps its name. The rest is cleaned, and numbered if need be. */
  private static List<String> distinct(
      List<String> texts, UnaryOperator<String> clean, UnaryOperator<String> stored) {
    Set<String> taken = new HashSet<>();
    List<String> names = new ArrayList<>(texts);
    List<Integer> renamed = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      String text = texts.get(i);
      if (!clean.apply(text).equals(text) || !taken.add(stored.apply(text))) {
        renamed.add(i);
      }
    }
    for (int i : renamed) {
      String base = clean.apply(texts.get(i));
      String name = base;
      for (int number = 2; !taken.add(stored.apply(name)); number++) {
        name = base + "_" + number;
      }
      names.set(i, name);
    }
    return names;
  }
}
