package io.lineagesink.internal.format;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import javax.annotation.Nullable;

/** Reads what {@link ByteWriter} wrote. It checks every length before it allocates. */
public final class ByteReader {
  private final ByteBuffer bytes;

  public ByteReader(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  public int readByte() {
    if (!bytes.hasRemaining()) {
      throw new IllegalArgumentException("it ends early");
    }
    return bytes.get() & 0xFF;
  }

  public boolean readFlag() {
    int flag = readByte();
    if (flag > 1) {
      throw new IllegalArgumentException("a flag is " + flag);
    }
    return flag == 1;
  }

  public long readLong() {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      zigzag |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new IllegalArgumentException("a number does not end");
  }

  public int readInt() {
    long value = readLong();
    if (value != (int) value) {
      throw new IllegalArgumentException("a number is too large");
    }
    return (int) value;
  }

  /** A count of things that take at least a byte each. */
  public int readCount() {
    int count = readInt();
    if (count < 0 || count > bytes.remaining()) {
      throw new IllegalArgumentException("a length of " + count + " does not fit");
    }
    return count;
  }

  public byte[] readBytes() {
    byte[] value = new byte[readCount()];
    bytes.get(value);
    return value;
  }

  public ByteBuffer readBuffer() {
    return ByteBuffer.wrap(readBytes());
  }

  public String readString() {
    return new String(readBytes(), StandardCharsets.UTF_8);
  }

  @Nullable
  public <T> T readOptional(Supplier<T> reader) {
    return readFlag() ? reader.get() : null;
  }

  public <T> List<T> readList(Supplier<T> reader) {
    List<T> values = new ArrayList<>();
    for (int left = readCount(); left > 0; left--) {
      values.add(reader.get());
    }
    return Collections.unmodifiableList(values);
  }

  public void expectEnd() {
    if (bytes.hasRemaining()) {
      throw new IllegalArgumentException("it goes on after its end");
    }
  }
}
