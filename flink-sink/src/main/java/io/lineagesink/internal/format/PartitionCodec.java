package io.lineagesink.internal.format;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import javax.annotation.Nullable;

/** Partition values, each behind a code for its type, so that no spec is needed to read them. */
final class PartitionCodec {
  private static final int NULL = 0;
  private static final int BOOLEAN = 1;
  private static final int INT = 2;
  private static final int LONG = 3;
  private static final int FLOAT = 4;
  private static final int DOUBLE = 5;
  private static final int STRING = 6;
  private static final int BYTES = 7;
  private static final int DECIMAL = 8;
  private static final int UUID_CODE = 9;

  private PartitionCodec() {}

  static void write(List<Object> partition, ByteWriter out) {
    out.writeList(partition, value -> writeValue(value, out));
  }

  private static void writeValue(@Nullable Object value, ByteWriter out) {
    if (value == null) {
      out.writeByte(NULL);
    } else if (value instanceof Boolean flag) {
      out.writeByte(BOOLEAN);
      out.writeFlag(flag);
    } else if (value instanceof Integer number) {
      out.writeByte(INT);
      out.writeInt(number);
    } else if (value instanceof Long number) {
      out.writeByte(LONG);
      out.writeLong(number);
    } else if (value instanceof Float number) {
      out.writeByte(FLOAT);
      out.writeInt(Float.floatToRawIntBits(number));
    } else if (value instanceof Double number) {
      out.writeByte(DOUBLE);
      out.writeLong(Double.doubleToRawLongBits(number));
    } else if (value instanceof String text) {
      out.writeByte(STRING);
      out.writeString(text);
    } else if (value instanceof ByteBuffer bytes) {
      out.writeByte(BYTES);
      out.writeBytes(bytes);
    } else if (value instanceof BigDecimal decimal) {
      out.writeByte(DECIMAL);
      out.writeBytes(ByteBuffer.wrap(decimal.unscaledValue().toByteArray()));
      out.writeInt(decimal.scale());
    } else if (value instanceof UUID uuid) {
      out.writeByte(UUID_CODE);
      out.writeLong(uuid.getMostSignificantBits());
      out.writeLong(uuid.getLeastSignificantBits());
    } else {
      throw new IllegalArgumentException("Unknown partition value type: " + value.getClass());
    }
  }

  static List<Object> read(ByteReader in) {
    List<Object> partition = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      partition.add(readValue(in));
    }
    return Collections.unmodifiableList(partition);
  }

  @Nullable
  private static Object readValue(ByteReader in) {
    int code = in.readByte();
    return switch (code) {
      case NULL -> null;
      case BOOLEAN -> in.readFlag();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> Float.intBitsToFloat(in.readInt());
      case DOUBLE -> Double.longBitsToDouble(in.readLong());
      case STRING -> in.readString();
      case BYTES -> in.readBuffer();
      case DECIMAL -> new BigDecimal(new BigInteger(in.readBytes()), in.readInt());
      case UUID_CODE -> new UUID(in.readLong(), in.readLong());
      default -> throw new IllegalArgumentException("a partition value has the type " + code);
    };
  }
}
