package io.lineagesink.bench.rig;

import io.lineagesink.bench.rig.Request.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Local files that behave like objects in a store: each is put and fetched whole, and a length that
 * the caller knows, or has asked for before, costs no request.
 */
final class MeteredFileIO implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final long UNKNOWN = -1;

  private final Handle<Meter> meter;

  MeteredFileIO(Handle<Meter> meter) {
    this.meter = meter;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, UNKNOWN);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return new Input(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(location);
  }

  @Override
  public void deleteFile(String location) {
    request(Kind.DELETE, location);
    try {
      Files.deleteIfExists(Path.of(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private void request(Kind kind, String location) {
    request(kind, location, 0);
  }

  private void request(Kind kind, String location, long bytes) {
    if (location.startsWith("/metadata/", location.lastIndexOf('/') - "/metadata".length())) {
      meter.get().serve(kind, location, bytes);
    } else if (kind == Kind.EXISTS) {
      meter.get().serve(Kind.DATA_CHECK, location, 0);
    } else if (kind == Kind.CREATE) {
      meter.get().serve(Kind.UPLOAD, location, 0);
    }
  }

  private final class Input implements InputFile {
    private final String location;
    private long length;

    Input(String location, long length) {
      this.location = location;
      this.length = length;
    }

    @Override
    public long getLength() {
      if (length == UNKNOWN) {
        request(Kind.LENGTH, location);
        try {
          length = Files.size(Path.of(location));
        } catch (IOException e) {
          throw new NotFoundException(e, "Cannot find %s", location);
        }
      }
      return length;
    }

    @Override
    public SeekableInputStream newStream() {
      request(Kind.OPEN, location);
      try {
        return new InMemoryInputFile(location, Files.readAllBytes(Path.of(location))).newStream();
      } catch (IOException e) {
        throw new NotFoundException(e, "Cannot open %s", location);
      }
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public boolean exists() {
      request(Kind.EXISTS, location);
      return Files.exists(Path.of(location));
    }
  }

  private final class Output implements OutputFile {
    private final String location;

    Output(String location) {
      this.location = location;
    }

    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new Upload(location);
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public InputFile toInputFile() {
      return newInputFile(location);
    }
  }

  private final class Upload extends PositionOutputStream {
    private final String location;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean closed;

    Upload(String location) {
      this.location = location;
    }

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int b) {
      bytes.write(b);
    }

    @Override
    public void write(byte[] b, int offset, int count) {
      bytes.write(b, offset, count);
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        request(Kind.CREATE, location, bytes.size());
        Path path = Path.of(location);
        Path directory = Objects.requireNonNull(path.getParent());
        if (!Files.isDirectory(directory)) {
          Files.createDirectories(directory);
        }
        Files.write(path, bytes.toByteArray());
      }
    }
  }
}
