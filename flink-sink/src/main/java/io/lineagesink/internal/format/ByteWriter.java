package io.lineagesink.internal.format;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;
import javax.annotation.Nullable;

/** Writes the primitives of our binary formats. */
public final class ByteWriter {
  private byte[] bytes = new byte[256];
  private int size;

  public void writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  public void writeFlag(boolean value) {
    writeByte(value ? 1 : 0);
  }

  /** Zigzag, then seven bits to a byte, lowest first. */
  public void writeLong(long value) {
    long rest = (value << 1) ^ (value >> 63);
    while ((rest & ~0x7FL) != 0) {
      writeByte((int) (rest & 0x7F) | 0x80);
      rest >>>= 7;
    }
    writeByte((int) rest);
  }

  public void writeInt(int value) {
    writeLong(value);
  }

  public void writeBytes(ByteBuffer value) {
    int length = value.remaining();
    writeInt(length);
    reserve(length);
    value.duplicate().get(bytes, size, length);
    size += length;
  }

  public void writeString(String value) {
    writeBytes(ByteBuffer.wrap(value.getBytes(StandardCharsets.UTF_8)));
  }

  public <T> void writeOptional(@Nullable T value, Consumer<T> writer) {
    writeFlag(value != null);
    if (value != null) {
      writer.accept(value);
    }
  }

  public <T> void writeList(Collection<T> values, Consumer<T> writer) {
    writeInt(values.size());
    values.forEach(writer);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int length) {
    int needed = Math.addExact(size, length);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
    }
  }
}
