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
    long unsigned = array[position++] & 0xFF;
    if (unsigned > Bytes.SMALL) {
      int length = (int) unsigned - Bytes.SMALL;
      // Eight bytes at once: those that end in the number, unless the array starts too late.
      unsigned =
          position + length >= Long.BYTES
              ? (long) Bytes.LONG.get(array, position + length - Long.BYTES)
                  >>> ((Long.BYTES - length) * Byte.SIZE)
              : byteByByte(length);
      position += length;
    }
    return (unsigned >>> 1) ^ -(unsigned & 1);
  }

  private long byteByByte(int length) {
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = (value << Byte.SIZE) | (array[position + i] & 0xFF);
    }
    return value;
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
