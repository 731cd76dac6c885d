package io.lineagesink.internal.commit;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * The storage as one attempt sees it. Small files are written to memory and uploaded just before
 * the commit. Iceberg writes manifests on a pool that the whole JVM shares, with as many threads as
 * cores; waiting for storage there would cap the tables that commit at once.
 */
@SuppressWarnings("serial") // It lives for one attempt and is never serialized.
final class StagedIO implements FileIO {
  static final int MAX_STAGED_BYTES = 1 << 20;

  private final FileIO storage;
  private final WrittenFiles written;
  private final Map<String, byte[]> staged = new ConcurrentHashMap<>();
  private final Set<String> readBack = ConcurrentHashMap.newKeySet();

  StagedIO(FileIO storage, WrittenFiles written) {
    this.storage = storage;
    this.written = written;
  }

  /** Puts every staged file into storage. */
  void upload() {
    staged.forEach(
        (location, content) -> {
          try (PositionOutputStream out = storage.newOutputFile(location).createOrOverwrite()) {
            out.write(content);
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot write " + location, e);
          }
          written.put(location, content);
        });
  }

  /** A commit that has landed replaces what it read: its parent's list, and merged manifests. */
  void forgetWhatWasRead() {
    readBack.forEach(written::remove);
  }

  @Override
  public InputFile newInputFile(String location) {
    return inMemory(location).orElseGet(() -> storage.newInputFile(location));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return inMemory(location).orElseGet(() -> storage.newInputFile(location, length));
  }

  private Optional<InputFile> inMemory(String location) {
    byte[] content = staged.get(location);
    if (content == null) {
      readBack.add(location);
      content = written.get(location);
    }
    return Optional.ofNullable(content).map(bytes -> new InMemoryInputFile(location, bytes));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new StagedFile(storage.newOutputFile(location));
  }

  @Override
  public void deleteFile(String location) {
    staged.remove(location);
    written.remove(location);
    storage.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    // Without properties, Iceberg builds no manifest cache for this short-lived instance.
    return Map.of();
  }

  private final class StagedFile implements OutputFile {
    private final OutputFile file;

    StagedFile(OutputFile file) {
      this.file = file;
    }

    @Override
    public PositionOutputStream create() {
      // The names hold a random UUID, so there is nothing to overwrite.
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new StagedStream(file);
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return newInputFile(location());
    }
  }

  /** Buffers a file, unless it grows too large: then it goes straight to storage. */
  private final class StagedStream extends PositionOutputStream {
    private final OutputFile file;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream(8192);
    @Nullable private PositionOutputStream spilled;
    private long position;

    StagedStream(OutputFile file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      position += length;
      if (spilled == null && position > MAX_STAGED_BYTES) {
        spilled = file.createOrOverwrite();
        buffer.writeTo(spilled);
      }
      (spilled != null ? spilled : buffer).write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (spilled != null) {
        spilled.close();
      } else {
        staged.put(file.location(), buffer.toByteArray());
      }
    }
  }
}
