package io.lineagesink.services.install;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A user's directory outside the checkout, with a Maven repository that has never seen this
 * project. Everything else in it links to the real repository, so that little is downloaded again.
 */
final class Workstation {
  private static final String CLASS_PATH_GOAL =
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>example</groupId>
        <artifactId>job</artifactId>
        <version>1</version>
      %s
      </project>
      """;

  private final Path home;
  private final Path repository;
  private final Path logs = Build.workDirectory("install");
  private int commands;

  Workstation(Path home) throws IOException {
    this.home = home;
    this.repository = home.resolve("repository");
    Path junit = Build.jarOf(Test.class);
    // The jar is in org/junit/jupiter/<artifact>/<version>.
    Path real = junit.resolve("../../../../../..").normalize();
    linkAllBut(real, repository, "io");
    linkAllBut(real.resolve("io"), repository.resolve("io"), "lineagesink");
  }

  Path home() {
    return home;
  }

  /** An installed file of the library, such as ".pom" or "-sources.jar". */
  Path installed(String suffix) throws IOException {
    try (Stream<Path> versions =
        Files.list(repository.resolve("io/lineagesink/lineage-flink-sink"))) {
      Path version = versions.filter(Files::isDirectory).findFirst().orElseThrow();
      return version.resolve("lineage-flink-sink-" + version.getFileName() + suffix);
    }
  }

  void maven(Path directory, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of("mvn", "-B", "-ntp"));
    command.add("-Dmaven.repo.local=" + repository);
    command.addAll(List.of(arguments));
    run(directory, command.toArray(String[]::new));
  }

  /**
   * Packages a project whose pom has only this content, and returns its dependencies' class path.
   */
  String build(Path project, String pomContent) throws Exception {
    Files.writeString(project.resolve("pom.xml"), POM.formatted(pomContent));
    maven(project, "package", CLASS_PATH_GOAL, "-Dmdep.outputFile=classpath.txt");
    return Files.readString(project.resolve("classpath.txt")).strip();
  }

  String run(Path directory, String... command) throws Exception {
    ProcessBuilder process = new ProcessBuilder(command).directory(directory.toFile());
    process.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    process.environment().put("FLINK_CONF_DIR", home.toString());
    commands++;
    return new Child(process, logs.resolve(commands + ".log")).awaitSuccess();
  }

  private static void linkAllBut(Path from, Path to, String except) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(path -> !path.endsWith(except)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
