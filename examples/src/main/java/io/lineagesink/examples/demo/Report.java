package io.lineagesink.examples.demo;

import io.lineagesink.examples.demo.input.Input;
import io.lineagesink.examples.demo.input.Names;
import io.lineagesink.examples.demo.input.Route;
import io.lineagesink.examples.demo.input.Router;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Reads every table back, and compares it with the input. */
record Report(List<Line> lines) {
  record Line(Route route, long rowsIn, long rowsOut, long duplicates, long lost) {}

  static Report compare(Input input, RunDirectory warehouse) throws IOException {
    Map<String, Tally> tallies = new HashMap<>();
    try (Stream<Router.Row> rows = input.rows()) {
      rows.forEach(
          row ->
              tallies
                  .computeIfAbsent(row.route().table(), t -> new Tally())
                  .addInputRow(row.values()));
    }
    List<Line> lines = new ArrayList<>();
    try (JdbcCatalog catalog = warehouse.open()) {
      for (Route route : input.router().routes()) {
        Tally tally = Objects.requireNonNull(tallies.remove(route.table()));
        read(catalog.loadTable(RunDirectory.identifier(route)), tally);
        lines.add(
            new Line(route, tally.rowsIn(), tally.rowsOut(), tally.duplicates(), tally.lost()));
      }
    }
    return new Report(lines);
  }

  boolean exact() {
    return total(Line::duplicates) == 0 && total(Line::lost) == 0;
  }

  String summary() {
    return String.format(
        Locale.ROOT,
        "rows=%d tables=%d duplicates=%d lost=%d",
        total(Line::rowsIn),
        lines.size(),
        total(Line::duplicates),
        total(Line::lost));
  }

  void printTables(Terminal out) {
    int width = lines.stream().mapToInt(line -> name(line).length()).reduce(5, Math::max);
    // The value is last, because the width of other scripts on a terminal is anyone's guess.
    String format = "%-" + width + "s  %8s  %8s  %10s  %7s  %s";
    out.line("");
    out.line(format.formatted("table", "rows in", "rows out", "duplicates", "lost", "value"));
    for (Line line : lines) {
      String value = line.route().value();
      out.line(
          format.formatted(
              name(line),
              line.rowsIn(),
              line.rowsOut(),
              line.duplicates(),
              line.lost(),
              value == null ? "(missing or null)" : Names.quote(value)));
    }
    out.line("");
  }

  private static void read(Table table, Tally tally) throws IOException {
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        tally.addTableRow(IntStream.range(0, record.size()).mapToObj(record::get).toList());
      }
    }
  }

  private static String name(Line line) {
    return RunDirectory.identifier(line.route()).toString();
  }

  private long total(ToLongFunction<Line> column) {
    return lines.stream().mapToLong(column).sum();
  }
}
