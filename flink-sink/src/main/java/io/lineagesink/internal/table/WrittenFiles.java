package io.lineagesink.internal.table;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.annotation.Nullable;

/**
 * The manifests and manifest lists that this committer last wrote for one table. They never change,
 * and the next commit, or the next merge of manifests, would read them back one after another.
 *
 * <p>A small manifest is nearly all header, and a table's manifests have the same one. It is kept
 * once, so the hundred manifests of a merge take little more room than their entries.
 */
final class WrittenFiles {
  static final int DEFAULT_MAX_BYTES = 256 << 10;

  /** An Avro file's header and each of its blocks end in the same random marker. */
  private static final int MARKER_LENGTH = 16;

  /** A rough figure for the path and the objects that each file brings. */
  static final int OVERHEAD = 256;

  private final int maxBytes;
  private final Map<String, Parts> files = new LinkedHashMap<>();

  /** How many files use each header. */
  private final IdentityHashMap<byte[], Integer> headers = new IdentityHashMap<>();

  private int bytes;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
  private record Parts(byte[] header, byte[] rest) {}

  WrittenFiles(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  @Nullable
  synchronized byte[] get(String location) {
    Parts parts = files.get(location);
    if (parts == null) {
      return null;
    }
    byte[] content = Arrays.copyOf(parts.header, parts.header.length + parts.rest.length);
    System.arraycopy(parts.rest, 0, content, parts.header.length, parts.rest.length);
    return content;
  }

  /** Keeps the file unless it would crowd out the others, and drops the oldest past the size. */
  synchronized void put(String location, byte[] content) {
    remove(location);
    if (content.length > maxBytes / 2) {
      return;
    }
    int length = headerLength(content);
    byte[] header =
        headers.keySet().stream()
            .filter(known -> Arrays.equals(known, 0, known.length, content, 0, length))
            .findAny()
            .orElseGet(() -> Arrays.copyOf(content, length));
    if (headers.merge(header, 1, Integer::sum) == 1) {
      bytes += length;
    }
    files.put(location, new Parts(header, Arrays.copyOfRange(content, length, content.length)));
    bytes += content.length - length + OVERHEAD;
    while (bytes > maxBytes) {
      remove(files.keySet().iterator().next());
    }
  }

  synchronized void remove(String location) {
    Parts parts = files.remove(location);
    if (parts == null) {
      return;
    }
    bytes -= parts.rest.length + OVERHEAD;
    if (headers.merge(parts.header, -1, Integer::sum) == 0) {
      headers.remove(parts.header);
      bytes -= parts.header.length;
    }
  }

  /** Where the file's last bytes first occur. In another format, a poor split costs only room. */
  private static int headerLength(byte[] content) {
    int last = content.length - MARKER_LENGTH;
    for (int at = 0; at < last; at++) {
      if (content[at] == content[last]
          && Arrays.equals(content, at, at + MARKER_LENGTH, content, last, content.length)) {
        return at;
      }
    }
    return 0;
  }
}
