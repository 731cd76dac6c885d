package io.lineagesink.internal.write;

import java.util.Arrays;

/** Reads what {@link Bytes} has packed. */
final class Cursor {
  private final byte[] array;
  private final int end;
  private int position;

  Cursor(byte[] array, int position, int end) {
    this.array = array;
    this.position = position;
    this.end = end;
  }

  boolean hasMore() {
    return position < end;
  }

  byte getByte() {
    return array[position++];
  }

  long getLong() {
    position += Long.BYTES;
    return (long) Bytes.LONG.get(array, position - Long.BYTES);
  }

  long getNumber() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = array[position++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (value >>> 1) ^ -(value & 1);
      }
    }
  }

  int getInt() {
    return (int) getNumber();
  }

  byte[] getSized() {
    int length = getInt();
    position += length;
    return Arrays.copyOfRange(array, position - length, position);
  }

  /** Points the slice at the next section, and moves past that. */
  void getSection(Slice into) {
    int length = (int) Bytes.INT.get(array, position);
    into.set(array, position + Integer.BYTES, length);
    position += Integer.BYTES + length;
  }
}
