package io.lineagesink.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page under {@code docs}, for tests that hold it against the code. */
public record DocsPage(List<String> lines) {
  public static DocsPage read(String name) throws IOException {
    return new DocsPage(Files.readAllLines(Path.of("..", "docs", name)));
  }

  /** The rows of the tables under this heading whose first cell is code, without the backticks. */
  public List<List<String>> rows(String heading) {
    return lines.stream()
        .dropWhile(line -> !line.matches("#+ " + Pattern.quote(heading)))
        .skip(1)
        .takeWhile(line -> !line.startsWith("#"))
        .filter(line -> line.startsWith("| `"))
        .map(line -> Stream.of(line.substring(1).split("\\|", -1)))
        .map(cells -> cells.map(cell -> cell.replace("`", "").strip()).toList())
        .toList();
  }
}
