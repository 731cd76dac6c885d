package io.lineagesink.internal.protocol;

import java.util.regex.Pattern;
import javax.annotation.Nullable;

/**
 * Names one commit of a lineage to a target. Flink reuses checkpoint IDs, so they cannot.
 *
 * @param run the attempt of the operator that sealed it, as 16 hex digits
 * @param sequence counts the lineage's commits to the target from 1
 */
public record Stamp(String run, long sequence) {
  private static final Pattern RUN = Pattern.compile("[0-9a-f]{16}");

  public Stamp {
    if (!RUN.matcher(run).matches() || sequence < 1) {
      throw new IllegalArgumentException("not a stamp: " + Text.excerpt(run) + ":" + sequence);
    }
  }

  /** Reads what {@link #toString} wrote. */
  public static Stamp parse(String text) {
    int colon = text.indexOf(':');
    if (colon < 0) {
      throw new IllegalArgumentException("not a stamp: " + Text.excerpt(text));
    }
    return new Stamp(text.substring(0, colon), Long.parseLong(text.substring(colon + 1)));
  }

  /** The sequence of a stamp, or 0 for none. */
  public static long sequenceOf(@Nullable Stamp stamp) {
    return stamp == null ? 0 : stamp.sequence;
  }

  @Override
  public String toString() {
    return run + ":" + sequence;
  }
}
