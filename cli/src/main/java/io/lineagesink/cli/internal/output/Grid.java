package io.lineagesink.cli.internal.output;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.annotation.Nullable;

/** A table for people, in aligned columns. */
public final class Grid {
  private final List<List<String>> rows = new ArrayList<>();

  public Grid(String... headings) {
    rows.add(List.of(headings));
  }

  /** Adds a row with a cell for every heading. A null is shown as a dash. */
  public void row(@Nullable Object... cells) {
    List<String> row = new ArrayList<>();
    for (Object cell : cells) {
      row.add(
          cell instanceof Long n ? Words.number(n) : Terminal.plain(Objects.toString(cell, "-")));
    }
    rows.add(row);
  }

  /** Prints nothing if there are no rows. */
  public void print(Terminal terminal) {
    if (rows.size() == 1) {
      return;
    }
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append("  ").append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length()));
      }
      terminal.line(line.toString().stripTrailing());
    }
  }
}
