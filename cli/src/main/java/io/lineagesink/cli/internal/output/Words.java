package io.lineagesink.cli.internal.output;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Numbers, times and lists as people read them. */
public final class Words {
  private static final int MAX_LISTED = 5;

  private Words() {}

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** As in "1 file" and "2 files". */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  public static String time(long epochMillis) {
    return Instant.ofEpochMilli(epochMillis).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** The first few, and how many more there are. */
  public static String some(Collection<?> items) {
    String shown =
        items.stream().limit(MAX_LISTED).map(String::valueOf).collect(Collectors.joining(", "));
    int more = items.size() - MAX_LISTED;
    return more > 0 ? shown + " and " + number(more) + " more" : shown;
  }

  /** Snapshot IDs are text in JSON: many readers would round a number of 64 bits. */
  public static List<String> ids(Collection<Long> snapshotIds) {
    return snapshotIds.stream().map(String::valueOf).toList();
  }

  /** As in "listed-twice". */
  public static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
