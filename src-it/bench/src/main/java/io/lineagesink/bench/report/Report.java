package io.lineagesink.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The figures of one benchmark, in the order in which they were first asked for. */
public final class Report {
  private final Map<String, Figure> figures = new LinkedHashMap<>();
  private final List<Chart.Pair> headlines = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** {@return the figure with this label, new if need be} */
  public Figure figure(String label, Figure.Unit unit) {
    return figures.computeIfAbsent(
        label, unused -> new Figure(label, unit, new Samples(), new Samples()));
  }

  /** Puts a finished figure in the chart. */
  public void headline(String title, Figure figure) {
    headlines.add(
        new Chart.Pair(
            title,
            figure.unit().symbol(),
            figure.stock().median(),
            figure.lineage().median(),
            figure.ratio()));
  }

  /** Notes by what factor this sink's median grew from one figure to another. */
  public void growth(String what, Figure from, Figure to) {
    double factor = to.lineage().median() / from.lineage().median();
    notes.add(String.format(Locale.ROOT, "lineage-sink: %s grew %.2f times", what, factor));
  }

  /** {@return a Markdown table of medians, with the range in brackets, and then the notes} */
  public String text() {
    StringBuilder text = new StringBuilder();
    text.append(row("Figure", "Unit", "Stock", "lineage-sink", "Times better"));
    text.append(row("---", "---", "---", "---", "---"));
    for (Figure figure : figures.values()) {
      text.append(
          row(
              figure.label(),
              figure.unit().symbol(),
              figure.stock().summary(),
              figure.lineage().summary(),
              figure.comparable() ? Samples.rounded(figure.ratio()) : "-"));
    }
    notes.forEach(note -> text.append('\n').append(note));
    return text.append('\n').toString();
  }

  /** Keeps the text, and the headlines for the chart. */
  public void save(Path directory, String name) throws IOException {
    Files.createDirectories(directory);
    Files.writeString(directory.resolve(name + ".md"), text());
    Chart.save(directory, name, headlines);
  }

  private static String row(String label, String unit, String stock, String ours, String ratio) {
    return String.format(
        Locale.ROOT, "| %-58s | %-8s | %-21s | %-21s | %-12s |%n", label, unit, stock, ours, ratio);
  }
}
