package io.lineagesink.internal.write;

import static java.util.Objects.requireNonNull;

import io.lineagesink.internal.protocol.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.flink.table.data.GenericRowData;

/**
 * Holds one checkpoint's rows within a {@link Budget}. Busy partitions without a key stream into
 * open files. All else waits packed, in memory or on disk.
 */
final class RowBuffer {
  /** Encoding rows in runs of this size keeps one file's dictionaries and pages in the cache. */
  private static final int RUN_BYTES = 128 << 10;

  private static final int MAX_OPEN_FILES = 256;

  private final Budget budget;
  private final SpillFile disk;
  private final Collapse collapse;
  private final WriterHost host;
  private final List<Bucket> buckets = new ArrayList<>();
  private final Map<KeySpace, Keys> keySpaces = new LinkedHashMap<>();
  private final Bytes entry = new Bytes();
  @Nullable private Bucket firstOpen;
  private volatile int openFiles;

  /** Changes collapse within one of these, whatever their schema and spec. */
  private record KeySpace(Target target, String tableUuid, List<Integer> keyIds) {}

  private record Scope(int specId, Slice partition) {}

  private record Keys(int id, Map<Scope, Integer> scopes) {}

  /** The buckets of one layout. It lasts until the next barrier. */
  static final class Inlet {
    private final Encoders encoders;
    private final Keys keys;
    private final Map<Slice, Bucket> byPartition = new HashMap<>();
    private boolean takesDeletes;

    private Inlet(Encoders encoders, Keys keys) {
      this.encoders = encoders;
      this.keys = keys;
    }

    boolean keyed() {
      return encoders.shape.keyed();
    }
  }

  RowBuffer(Budget budget, SpillFile disk, WriterHost host) {
    this.budget = budget;
    this.disk = disk;
    this.collapse = new Collapse(budget, disk);
    this.host = host;
  }

  Inlet newInlet(Encoders encoders) {
    Layout layout = encoders.shape.layout;
    KeySpace space = new KeySpace(layout.target(), layout.tableUuid(), layout.keyIds());
    keySpaces.putIfAbsent(space, new Keys(keySpaces.size(), new HashMap<>()));
    return new Inlet(encoders, requireNonNull(keySpaces.get(space)));
  }

  void add(Inlet inlet, Change change) throws IOException {
    Bucket bucket = inlet.byPartition.get(change.partition);
    if (bucket == null) {
      bucket = newBucket(inlet, change);
    }
    entry.clear();
    if (inlet.keyed()) {
      if (change.action != Change.INSERT && !inlet.takesDeletes) {
        WriterTables.checkTakesDeletes(inlet.encoders.table);
        inlet.takesDeletes = true;
      }
      int specId = inlet.encoders.shape.layout.specId();
      entry.putNumber(collapse.add(inlet.keys.id(), bucket.scope, specId, change));
      int begin = entry.begin();
      change.row.appendTo(entry);
      entry.end(begin);
    } else {
      change.row.appendTo(entry);
    }
    if (bucket.spool.add(entry)) {
      if (!inlet.keyed() && bucket.spool.held() > RUN_BYTES && mayStream(bucket)) {
        stream(bucket);
      }
      if (budget.rowsOverflow()) {
        spill();
      }
    }
  }

  private Bucket newBucket(Inlet inlet, Change change) {
    Shape shape = inlet.encoders.shape;
    Slice partition = change.partition.copy();
    GenericRowData row = shape.codec.unpackFields(change.row.cursor(), shape.codec.newRow());
    int scope = Collapse.WHOLE_KEY;
    if (shape.keyed() && !shape.outsideKey.isEmpty()) {
      scope =
          inlet
              .keys
              .scopes()
              .computeIfAbsent(
                  new Scope(shape.spec.specId(), partition),
                  unused -> collapse.newScope(shape.constantsOutsideKey(row)));
    }
    Bucket bucket = new Bucket(inlet.encoders, new Spool(budget, disk), scope, row);
    inlet.byPartition.put(partition, bucket);
    buckets.add(bucket);
    return bucket;
  }

  /** One file always streams: at the barrier it would need the same memory. */
  private boolean mayStream(Bucket bucket) {
    if (firstOpen == null || bucket == firstOpen) {
      return true;
    }
    return bucket.streaming()
        ? !budget.filesOverflow()
        : openFiles < MAX_OPEN_FILES && budget.admits(bucket.encoders.memoryWhenBusy(0));
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Other threads only read it.
  private void stream(Bucket bucket) throws IOException {
    if (!bucket.streaming()) {
      openFiles++;
      firstOpen = firstOpen == null ? bucket : firstOpen;
    }
    long before = bucket.fileMemory();
    bucket.stream();
    budget.addFiles(bucket.fileMemory() - before);
  }

  private void spill() throws IOException {
    long before = disk.size();
    for (Bucket bucket : buckets) {
      if (bucket.streaming() && mayStream(bucket)) {
        stream(bucket);
      } else {
        bucket.spool.spill();
      }
    }
    collapse.spill();
    disk.sync();
    if (disk.size() > before) {
      host.spilled(disk.size() - before);
    }
  }

  /** The file that always streams, if no row waits for it. */
  @Nullable
  Bucket drainedFile() {
    return firstOpen != null && firstOpen.spool.size() == 0 ? firstOpen : null;
  }

  int openFiles() {
    return openFiles;
  }

  /** Those with open files first, since closing them makes room. */
  List<Bucket> buckets() {
    return buckets.stream().sorted(Comparator.comparing(bucket -> !bucket.streaming())).toList();
  }

  Collapse.Result collapse() throws IOException {
    Collapse.Result result = collapse.finish();
    keySpaces.forEach(
        (space, keys) -> {
          Long repeats = result.repeats().get(keys.id());
          if (repeats != null) {
            host.repeated(space.target(), repeats);
          }
        });
    return result;
  }

  void clear() {
    buckets.clear();
    keySpaces.clear();
    firstOpen = null;
    openFiles = 0;
    budget.reset();
    disk.close();
  }
}
