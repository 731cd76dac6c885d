package io.lineagesink.cli.internal.audit;

import java.util.Arrays;

/** A set of longs at 16 to 32 bytes each, where a set of paths would take hundreds. */
final class Fingerprints {
  private long[] slots = new long[16];
  private int size;

  /** Returns false if it was there already. */
  boolean add(long fingerprint) {
    long stored = stored(fingerprint);
    int slot = slotOf(stored);
    if (slots[slot] != 0) {
      return false;
    }
    slots[slot] = stored;
    if (++size > slots.length / 2) {
      long[] old = slots;
      slots = new long[old.length * 2];
      Arrays.stream(old).filter(value -> value != 0).forEach(value -> slots[slotOf(value)] = value);
    }
    return true;
  }

  boolean contains(long fingerprint) {
    return slots[slotOf(stored(fingerprint))] != 0;
  }

  /** Zero marks an empty slot, so it shares a value with one: just another collision. */
  private static long stored(long fingerprint) {
    return fingerprint == 0 ? 1 : fingerprint;
  }

  private int slotOf(long stored) {
    int mask = slots.length - 1;
    int slot = (int) ((stored * 0x9e3779b97f4a7c15L) >>> 32) & mask;
    while (slots[slot] != 0 && slots[slot] != stored) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
