package io.lineagesink.examples.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary directory that goes when the demo ends, also by Ctrl-C. */
final class Scratch implements AutoCloseable {
  private final Path directory = Files.createTempDirectory("lineage-demo-").toAbsolutePath();
  private final Thread onExit = new Thread(this::delete, "delete-scratch");

  Scratch() throws IOException {
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  Path resolve(String name) {
    return directory.resolve(name);
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    delete();
  }

  private void delete() {
    try (Stream<Path> paths = Files.walk(directory)) {
      paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    } catch (IOException | UncheckedIOException e) {
      System.err.println("Could not delete " + directory + ": " + e);
    }
  }
}
