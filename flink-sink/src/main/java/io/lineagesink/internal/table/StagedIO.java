package io.lineagesink.internal.table;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * The storage as the attempts at one commit see it. Small files are written to memory and uploaded
 * just before the commit. Iceberg writes manifests on a pool that the whole JVM shares, with as
 * many threads as cores; waiting for storage there would cap the tables that commit at once.
 */
@SuppressWarnings("serial") // It lives for one commit and is never serialized.
final class StagedIO implements FileIO {
  static final int MAX_STAGED_BYTES = 1 << 20;

  private final Supplier<FileIO> storage;
  private final WrittenFiles written;
  private final Map<String, byte[]> staged = new ConcurrentHashMap<>();
  private final Set<String> readBack = ConcurrentHashMap.newKeySet();

  StagedIO(Supplier<FileIO> storage, WrittenFiles written) {
    this.storage = storage;
    this.written = written;
  }

  /** Whether the file is in memory only. */
  boolean holds(String location) {
    return staged.containsKey(location);
  }

  /** Moves a staged file into storage. */
  void upload(String location) {
    byte[] content = requireNonNull(staged.get(location));
    try (PositionOutputStream out = storage.get().newOutputFile(location).createOrOverwrite()) {
      out.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
    written.put(location, content);
    staged.remove(location);
  }

  /** A commit that has landed replaces what it read: its parent's list, and merged manifests. */
  void forgetWhatWasRead() {
    readBack.forEach(written::remove);
  }

  @Override
  public InputFile newInputFile(String location) {
    return inMemory(location).orElseGet(() -> storage.get().newInputFile(location));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return inMemory(location).orElseGet(() -> storage.get().newInputFile(location, length));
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
    return new StagedFile(storage.get().newOutputFile(location));
  }

  @Override
  public void deleteFile(String location) {
    staged.remove(location);
    written.remove(location);
    storage.get().deleteFile(location);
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
