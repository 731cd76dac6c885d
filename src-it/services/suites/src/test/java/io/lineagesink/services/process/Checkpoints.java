package io.lineagesink.services.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** The checkpoints that a job in another process has left. */
public final class Checkpoints {
  private Checkpoints() {}

  /** The URI of the newest complete checkpoint under a directory that holds those of one job. */
  public static Optional<String> newest(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(Path::getParent)
          .max(Comparator.comparingLong(Checkpoints::id))
          .map(checkpoint -> "file://" + checkpoint);
    }
  }

  private static long id(Path checkpoint) {
    return Long.parseLong(checkpoint.getFileName().toString().substring("chk-".length()));
  }
}
