package io.lineagesink.services.process;

import io.lineagesink.testkit.LocalFileIO;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What the build left for these tests. They run in the directory of their module. */
public final class Build {
  private static final Path SERVICES = Path.of("..").toAbsolutePath().normalize();

  private Build() {}

  public static Path checkout() {
    return SERVICES.resolve("../..").normalize();
  }

  /** A sibling module's classes and its dependencies. */
  public static String classPath(String module, Path... more) throws IOException {
    List<String> entries = new ArrayList<>();
    Path classes = SERVICES.resolve(module).resolve("target/classes");
    if (Files.exists(classes)) {
      entries.add(classes.toString());
    }
    entries.add(Files.readString(built(module, "classpath.txt")).strip());
    for (Path entry : more) {
      entries.add(entry.toString());
    }
    return String.join(File.pathSeparator, entries);
  }

  /** The jar of {@link LocalFileIO}, which the catalog's clients and its server all use. */
  public static Path fileIoJar() {
    return jarOf(LocalFileIO.class);
  }

  public static Path jarOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** What a Flink cluster provides to {@link #userJar}. */
  public static String flinkClassPath() throws IOException {
    return Files.readString(built("jobs", "classpath.txt")).strip()
        + File.pathSeparator
        + fileIoJar();
  }

  /** The test jobs and the packaged sink, in one jar. */
  public static Path userJar() {
    return built("jobs", "user-job.jar");
  }

  /** A new directory that outlives the test, so that a failure leaves its logs. */
  public static Path workDirectory(String name) {
    try {
      Path parent = Files.createDirectories(SERVICES.resolve("suites/target/work"));
      return Files.createTempDirectory(parent, name + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A program whose path src-it/services.sh has put in the environment. */
  public static Path program(String variable) {
    String path = System.getenv(variable);
    if (path == null) {
      throw new IllegalStateException(variable + " is not set: run src-it/services.sh");
    }
    return Path.of(path);
  }

  private static Path built(String module, String file) {
    Path path = SERVICES.resolve(module).resolve("target").resolve(file);
    if (!Files.exists(path)) {
      throw new IllegalStateException(path + " is missing: run mvn -DskipTests package");
    }
    return path;
  }
}
