package io.lineagesink.examples.demo;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command that audits a kept warehouse, ready to paste where the demo was started. */
final class AuditCommand {
  private static final Pattern PLAIN_WORD = Pattern.compile("[A-Za-z0-9_@%+=:,./-]+");

  private AuditCommand() {}

  static void print(RunDirectory warehouse, Terminal out) {
    Path here = Path.of("").toAbsolutePath();
    Path home = Path.of(System.getProperty("lineage.home", "")).toAbsolutePath();
    Path checkout = home.equals(here) ? Path.of("") : home;
    Path jar = checkout.resolve("cli/target/lineage-cli.jar");

    out.line("The tables are in " + warehouse.directory() + ". To audit them:");
    if (!Files.exists(jar)) {
      String pom = checkout.resolve("pom.xml").toString();
      out.line(shell("mvn", "-q", "-f", pom, "-pl", "cli", "-am", "-DskipTests", "package"));
    }
    out.line(
        shell(
            "java",
            "-jar",
            jar.toString(),
            "audit",
            "--catalog",
            "type=jdbc",
            "--catalog",
            "uri=" + warehouse.uri(),
            "--catalog",
            "warehouse=" + warehouse.directory(),
            "--catalog",
            "name=" + RunDirectory.CATALOG,
            RunDirectory.NAMESPACE));
  }

  static String shell(String... words) {
    return Stream.of(words)
        .map(word -> PLAIN_WORD.matcher(word).matches() ? word : quote(word))
        .collect(Collectors.joining(" "));
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
