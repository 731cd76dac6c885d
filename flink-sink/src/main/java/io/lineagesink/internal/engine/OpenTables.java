package io.lineagesink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.lineagesink.internal.table.OpenTable;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import javax.annotation.Nullable;

/** Keeps tables open between their turns, as far as a share of the heap allows, and their sizes. */
final class OpenTables {
  private static final int MAX_TABLES = 20_000;

  /** What an open table keeps beside its metadata, such as the manifests that it last wrote. */
  private static final int OVERHEAD = 32 << 10;

  private final Function<String, OpenTable> factory;
  private final long maxBytes;

  /** Those that are not at work, the one that has rested longest first. */
  private final Map<String, SoftReference<OpenTable>> resting = new LinkedHashMap<>();

  private final Map<String, Long> weights = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;
  private long heaviest;

  OpenTables(Function<String, OpenTable> factory, long maxBytes) {
    this.factory = factory;
    this.maxBytes = maxBytes;
  }

  /** The size of the table's parsed metadata when it was last read, or null. */
  @Nullable
  Long weight(String name) {
    return weights.get(name);
  }

  /** The largest of any table's, or 0 before the first has been read. */
  long heaviest() {
    return heaviest;
  }

  OpenTable take(String name) {
    SoftReference<OpenTable> kept = evict(name);
    OpenTable table = kept == null ? null : kept.get();
    return table != null ? table : factory.apply(name);
  }

  /** Notes the weight of a table that is at work. */
  void weigh(String name, OpenTable table) {
    if (table.weight() > 0) {
      weights.put(name, table.weight());
      heaviest = Math.max(heaviest, table.weight());
    }
    if (weights.size() > MAX_TABLES) {
      String eldest = weights.keySet().iterator().next();
      evict(eldest);
      weights.remove(eldest);
    }
  }

  void putBack(String name, OpenTable table) {
    Long weight = weights.get(name);
    if (weight != null) {
      resting.put(name, new SoftReference<>(table));
      bytes += weight + OVERHEAD;
    }
    // The last stays whatever its size, or a large table could never reuse its manifests.
    while (bytes > maxBytes && resting.size() > 1) {
      evict(resting.keySet().iterator().next());
    }
  }

  @Nullable
  private SoftReference<OpenTable> evict(String name) {
    SoftReference<OpenTable> kept = resting.remove(name);
    if (kept != null) {
      bytes -= requireNonNull(weights.get(name)) + OVERHEAD;
    }
    return kept;
  }
}
