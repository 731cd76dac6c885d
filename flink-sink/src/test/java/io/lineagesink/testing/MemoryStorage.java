package io.lineagesink.testing;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Files in a map. Each client has its own view, which tells a hook of every request. */
@SuppressWarnings("serial")
public final class MemoryStorage implements FileIO {
  private final Map<String, byte[]> files;
  private final BiConsumer<Request, String> hook;

  public enum Request {
    EXISTS,
    READ,
    WRITE,
    DELETE
  }

  public MemoryStorage() {
    this(new ConcurrentHashMap<>(), (request, path) -> {});
  }

  private MemoryStorage(Map<String, byte[]> files, BiConsumer<Request, String> hook) {
    this.files = files;
    this.hook = hook;
  }

  public MemoryStorage through(BiConsumer<Request, String> newHook) {
    return new MemoryStorage(files, newHook);
  }

  public Set<String> paths() {
    return files.keySet();
  }

  public String text(String path) {
    return new String(files.get(path), StandardCharsets.ISO_8859_1);
  }

  public void touch(String path) {
    files.put(path, new byte[0]);
  }

  @Override
  public InputFile newInputFile(String path) {
    return new InputFile() {
      @Override
      public long getLength() {
        return content().length;
      }

      @Override
      public SeekableInputStream newStream() {
        hook.accept(Request.READ, path);
        return new InMemoryInputFile(path, content()).newStream();
      }

      private byte[] content() {
        byte[] content = files.get(path);
        if (content == null) {
          throw new NotFoundException("No such file: %s", path);
        }
        return content;
      }

      @Override
      public String location() {
        return path;
      }

      @Override
      public boolean exists() {
        hook.accept(Request.EXISTS, path);
        return files.containsKey(path);
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new InMemoryOutputFile(path) {
      @Override
      public PositionOutputStream createOrOverwrite() {
        hook.accept(Request.WRITE, path);
        return new PositionOutputStream() {
          private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

          @Override
          public long getPos() {
            return bytes.size();
          }

          @Override
          public void write(int b) {
            bytes.write(b);
          }

          @Override
          public void write(byte[] content, int offset, int length) {
            bytes.write(content, offset, length);
          }

          @Override
          public void close() {
            files.put(path, bytes.toByteArray());
          }
        };
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(path);
      }
    };
  }

  @Override
  public void deleteFile(String path) {
    hook.accept(Request.DELETE, path);
    files.remove(path);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
