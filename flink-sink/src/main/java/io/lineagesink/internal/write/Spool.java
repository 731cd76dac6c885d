package io.lineagesink.internal.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Packed entries in their order of arrival: the older ones on disk, the newer ones in memory. */
final class Spool {
  private static final int CHUNK = 32 << 10;
  private static final int FIRST_CHUNK = 128;
  private static final byte[] EMPTY = {};

  private final Budget budget;
  private final SpillFile disk;
  private final List<Block> full = new ArrayList<>(0);
  private byte[] chunk = EMPTY;
  private int used;
  private long held;
  private long size;
  private long lastSpilled = SpillFile.NONE;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Block(byte[] bytes, int length) {}

  /** Gets blocks of whole entries. */
  interface Reader {
    void read(Cursor block) throws IOException;
  }

  Spool(Budget budget, SpillFile disk) {
    this.budget = budget;
    this.disk = disk;
  }

  /** The bytes of all entries. */
  long size() {
    return size;
  }

  /** The memory that they take. */
  long held() {
    return held;
  }

  /** Returns whether that took more memory. */
  boolean add(Bytes entry) {
    int length = entry.size();
    boolean grows = length > chunk.length - used;
    if (grows) {
      grow(length);
    }
    System.arraycopy(entry.array(), 0, chunk, used, length);
    used += length;
    size += length;
    return grows;
  }

  private void grow(int length) {
    long before = held;
    if (used == 0 || used + length <= CHUNK) {
      held -= chunk.length;
      int doubled = Math.min(CHUNK, Math.max(FIRST_CHUNK, 2 * chunk.length));
      chunk = Arrays.copyOf(chunk, Math.max(doubled, used + length));
    } else {
      full.add(new Block(chunk, used));
      chunk = new byte[Math.max(CHUNK, length)];
      used = 0;
    }
    held += chunk.length;
    budget.addRows(held - before);
  }

  void spill() throws IOException {
    for (Block block : full) {
      lastSpilled = disk.append(lastSpilled, block.bytes(), block.length());
    }
    if (used > 0) {
      lastSpilled = disk.append(lastSpilled, chunk, used);
    }
    release();
  }

  /** Leaves the entries in place. Another thread may call it while none adds. */
  void read(Reader reader) throws IOException {
    if (lastSpilled != SpillFile.NONE) {
      disk.read(lastSpilled, reader);
    }
    for (Block block : full) {
      reader.read(new Cursor(block.bytes(), 0, block.length()));
    }
    reader.read(new Cursor(chunk, 0, used));
  }

  void clear() {
    release();
    lastSpilled = SpillFile.NONE;
    size = 0;
  }

  private void release() {
    budget.addRows(-held);
    held = 0;
    full.clear();
    chunk = EMPTY;
    used = 0;
  }
}
