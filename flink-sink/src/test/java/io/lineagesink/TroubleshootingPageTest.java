package io.lineagesink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The page is searched by error text, so each text that it quotes must be one of the library's. */
class TroubleshootingPageTest {

  @Test
  void everyQuotedTextIsInTheSource() throws IOException {
    StringBuilder source = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        source.append(Files.readString(file).replaceAll("\"\\s*\\+ \"", ""));
      }
    }
    List<String> quoted =
        Pattern.compile("(?m)^\\| `([^`]+)`")
            .matcher(Files.readString(Path.of("../docs/troubleshooting.md")))
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(quoted)
        .hasSizeGreaterThan(20)
        .filteredOn(text -> source.indexOf(text) < 0)
        .isEmpty();
  }
}
