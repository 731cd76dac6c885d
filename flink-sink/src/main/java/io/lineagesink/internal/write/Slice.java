package io.lineagesink.internal.write;

import java.util.Arrays;
import javax.annotation.Nullable;

/** A part of an array, compared by content. Only a {@link #copy} may be kept as a map's key. */
final class Slice implements Comparable<Slice> {
  private static final byte[] EMPTY = {};
  private static final long ODD = 0x9E3779B97F4A7C15L;

  private byte[] array = EMPTY;
  private int offset;
  private int length;

  void set(byte[] newArray, int newOffset, int newLength) {
    array = newArray;
    offset = newOffset;
    length = newLength;
  }

  int length() {
    return length;
  }

  Slice copy() {
    Slice copy = new Slice();
    copy.set(Arrays.copyOfRange(array, offset, offset + length), 0, length);
    return copy;
  }

  Cursor cursor() {
    return new Cursor(array, offset, offset + length);
  }

  void appendTo(Bytes out) {
    out.put(array, offset, length);
  }

  /** The same in every JVM. Each seed gives an unrelated spread. */
  int hash(int seed) {
    long hash = mix(seed * ODD + length);
    int at = offset;
    int end = offset + length;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = mix(hash ^ (long) Bytes.LONG.get(array, at));
    }
    long tail = 0;
    for (; at < end; at++) {
      tail = (tail << 8) | (array[at] & 0xFF);
    }
    return (int) (mix(mix(hash ^ tail)) >>> 33);
  }

  private static long mix(long value) {
    long product = value * ODD;
    return product ^ (product >>> 29);
  }

  @Override
  public int hashCode() {
    return hash(0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Slice that
        && Arrays.equals(
            array, offset, offset + length, that.array, that.offset, that.offset + that.length);
  }

  @Override
  public int compareTo(Slice that) {
    return Arrays.compare(
        array, offset, offset + length, that.array, that.offset, that.offset + that.length);
  }
}
