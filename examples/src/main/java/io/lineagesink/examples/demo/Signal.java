package io.lineagesink.examples.demo;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** A flag that is a file, so that the copies which Flink makes of it all see the same. */
record Signal(File file) implements Serializable {
  Signal(Path path) {
    this(path.toFile());
  }

  void raise() {
    try {
      file.createNewFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean raised() {
    return file.exists();
  }
}
