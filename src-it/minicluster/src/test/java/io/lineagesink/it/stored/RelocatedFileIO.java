package io.lineagesink.it.stored;

import io.lineagesink.testkit.LocalFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Keeps {@code stored://lake} in any directory, so that a table's locations name no machine. */
public final class RelocatedFileIO implements DelegateFileIO {
  static final String LAKE = "stored://lake";
  static final String DIRECTORY = "stored.directory";

  private static final long serialVersionUID = 1L;

  private final LocalFileIO local = new LocalFileIO();
  private String directory;

  @Override
  public void initialize(Map<String, String> properties) {
    directory = properties.get(DIRECTORY);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of(DIRECTORY, directory);
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, local.newInputFile(path(location)));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(location, local.newOutputFile(path(location)));
  }

  @Override
  public void deleteFile(String location) {
    local.deleteFile(path(location));
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  @Override
  public List<FileInfo> listPrefix(String prefix) {
    try (Stream<Path> paths = Files.walk(Path.of(path(prefix)))) {
      return paths
          .filter(Files::isRegularFile)
          .map(Path::toFile)
          .map(
              file ->
                  new FileInfo(
                      LAKE + file.getPath().substring(directory.length()),
                      file.length(),
                      file.lastModified()))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  private String path(String location) {
    if (!location.startsWith(LAKE)) {
      throw new IllegalArgumentException("Not under " + LAKE + ": " + location);
    }
    return directory + location.substring(LAKE.length());
  }

  private record Input(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Output(String location, OutputFile file) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return file.create();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return file.createOrOverwrite();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location, file.toInputFile());
    }
  }
}
