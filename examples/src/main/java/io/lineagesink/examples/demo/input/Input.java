package io.lineagesink.examples.demo.input;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * JSON Lines that have been read to the end and found good.
 *
 * @param copy one row per line in UTF-8. The job reads this, because the original may be a pipe or
 *     still growing.
 */
public record Input(Path copy, long rowCount, Router router) {

  /**
   * Checks every line, and copies it.
   *
   * @param name what messages call the input
   * @throws BadInputException with the line number, or the name of the field
   */
  public static Input read(String name, InputStream bytes, String routeBy, Path copy)
      throws IOException {
    Lines lines = new Lines(bytes);
    Survey survey = new Survey(routeBy);
    long rows = 0;
    try (BufferedWriter out = Files.newBufferedWriter(copy)) {
      for (String line = lines.next(); line != null; line = lines.next()) {
        if (!line.isBlank()) {
          Limits.ROWS.check(++rows);
          survey.add(JsonLine.parse(line));
          out.append(line).append('\n');
        }
      }
    } catch (BadInputException e) {
      throw new BadInputException(name + ", line " + lines.number() + ": " + e.getMessage());
    }
    if (rows == 0) {
      throw new BadInputException(name + ": has no rows");
    }
    try {
      return new Input(copy, rows, survey.router());
    } catch (BadInputException e) {
      throw new BadInputException(name + ": " + e.getMessage());
    }
  }

  /** The rows in order. Close the stream. */
  @SuppressWarnings("StreamResourceLeak")
  public Stream<Router.Row> rows() throws IOException {
    return Files.lines(copy).map(router::row);
  }
}
