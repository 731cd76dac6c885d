package io.lineagesink.testkit;

import java.util.Comparator;

/** A row of {@link Event#SCHEMA}. */
public record TableRow(long id, String data) {
  static final Comparator<TableRow> ORDER =
      Comparator.comparingLong(TableRow::id).thenComparing(TableRow::data);

  @Override
  public String toString() {
    return id + "=" + data;
  }
}
