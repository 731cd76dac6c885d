package io.lineagesink.internal.commit;

import java.util.LinkedHashMap;
import java.util.Map;
import javax.annotation.Nullable;

/**
 * The manifests and manifest lists that this committer wrote last. They never change, and the next
 * commit, or the next merge of manifests, would read them back.
 */
final class WrittenFiles {
  static final long DEFAULT_MAX_BYTES = 32L << 20;

  private final long maxBytes;
  private final Map<String, byte[]> files = new LinkedHashMap<>();
  private long bytes;

  WrittenFiles(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  @Nullable
  synchronized byte[] get(String location) {
    return files.get(location);
  }

  synchronized void put(String location, byte[] content) {
    remove(location);
    files.put(location, content);
    bytes += content.length;
    while (bytes > maxBytes) {
      remove(files.keySet().iterator().next());
    }
  }

  synchronized void remove(String location) {
    byte[] removed = files.remove(location);
    if (removed != null) {
      bytes -= removed.length;
    }
  }
}
