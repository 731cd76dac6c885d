package io.lineagesink.examples.demo;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares one table's rows with the input's as multisets: equal lines are equal rows. */
final class Tally {
  /** Stands for a row's values, so that millions fit in memory. */
  private record Digest(long high, long low) {}

  private final Map<Digest, Integer> surplus = new HashMap<>();
  private long rowsIn;
  private long rowsOut;

  void addInputRow(List<Object> values) {
    rowsIn++;
    surplus.merge(digest(values), -1, Integer::sum);
  }

  void addTableRow(List<Object> values) {
    rowsOut++;
    surplus.merge(digest(values), 1, Integer::sum);
  }

  long rowsIn() {
    return rowsIn;
  }

  long rowsOut() {
    return rowsOut;
  }

  /** The rows that the table has more often than the input. */
  long duplicates() {
    return surplus.values().stream().mapToLong(count -> Math.max(count, 0)).sum();
  }

  /** The rows that the input has more often than the table. */
  long lost() {
    return surplus.values().stream().mapToLong(count -> Math.max(-count, 0)).sum();
  }

  private static Digest digest(List<Object> values) {
    StringBuilder row = new StringBuilder();
    for (Object value : values) {
      if (value != null) {
        String text = value.toString();
        row.append(text.length()).append(':').append(text);
      }
      row.append(',');
    }
    try {
      byte[] bytes = row.toString().getBytes(StandardCharsets.UTF_8);
      ByteBuffer hash = ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(bytes));
      return new Digest(hash.getLong(), hash.getLong());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}
