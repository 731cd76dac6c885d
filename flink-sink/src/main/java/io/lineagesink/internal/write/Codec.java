package io.lineagesink.internal.write;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Packs the values that a {@link Conversion} yields. The bytes are a normal form: a value is packed
 * alike before and after its column is widened, so keys and partitions are compared as bytes.
 */
final class Codec {
  private static final int NULL = 0;
  private static final int PRESENT = 1;
  private static final int LONG_BITS = 63;

  private final Type.TypeID type;
  private final Codec[] children;
  private final int precision;
  private final int scale;

  Codec(Type of) {
    type = of.typeId();
    children =
        of.isNestedType()
            ? of.asNestedType().fields().stream()
                .map(field -> new Codec(field.type()))
                .toArray(Codec[]::new)
            : new Codec[0];
    precision = of instanceof Types.DecimalType decimal ? decimal.precision() : 0;
    scale = of instanceof Types.DecimalType decimal ? decimal.scale() : 0;
  }

  void pack(@Nullable Object value, Bytes out) {
    out.putByte(value == null ? NULL : PRESENT);
    if (value == null) {
      return;
    }
    switch (type) {
      case BOOLEAN -> out.putByte((Boolean) value ? 1 : 0);
      case INTEGER, DATE, TIME -> out.putNumber((Integer) value);
      case LONG -> out.putNumber((Long) value);
      case FLOAT -> out.putLong(Double.doubleToLongBits((Float) value));
      case DOUBLE -> out.putLong(Double.doubleToLongBits((Double) value));
      case STRING -> out.putSized(((StringData) value).toBytes());
      case UUID, FIXED, BINARY -> out.putSized((byte[]) value);
      case TIMESTAMP, TIMESTAMP_NANO -> {
        out.putNumber(((TimestampData) value).getMillisecond());
        out.putNumber(((TimestampData) value).getNanoOfMillisecond());
      }
      default -> packOther(value, out);
    }
  }

  private void packOther(Object value, Bytes out) {
    switch (type) {
      case DECIMAL -> packDecimal((DecimalData) value, out);
      case STRUCT -> packFields((GenericRowData) value, out);
      case LIST -> children[0].packAll((ArrayData) value, out);
      case MAP -> {
        children[0].packAll(((MapData) value).keyArray(), out);
        children[1].packAll(((MapData) value).valueArray(), out);
      }
      case VARIANT -> Values.Variants.pack(value, out);
      default -> throw new IllegalStateException("Cannot pack a value of " + type);
    }
  }

  void packFields(GenericRowData row, Bytes out) {
    for (int i = 0; i < children.length; i++) {
      children[i].pack(row.getField(i), out);
    }
  }

  private void packAll(ArrayData values, Bytes out) {
    out.putNumber(values.size());
    for (Object value : ((GenericArrayData) values).toObjectArray()) {
      pack(value, out);
    }
  }

  private static void packDecimal(DecimalData value, Bytes out) {
    BigInteger unscaled = value.isCompact() ? null : value.toBigDecimal().unscaledValue();
    if (unscaled == null || unscaled.bitLength() <= LONG_BITS) {
      out.putByte(0);
      out.putNumber(unscaled == null ? value.toUnscaledLong() : unscaled.longValue());
    } else {
      out.putByte(1);
      out.putSized(unscaled.toByteArray());
    }
  }

  @Nullable
  private Object unpack(Cursor in) {
    if (in.getByte() == NULL) {
      return null;
    }
    return switch (type) {
      case BOOLEAN -> in.getByte() != 0;
      case INTEGER, DATE, TIME -> in.getInt();
      case LONG -> in.getNumber();
      case FLOAT -> (float) Double.longBitsToDouble(in.getLong());
      case DOUBLE -> Double.longBitsToDouble(in.getLong());
      case STRING -> new Values.Utf8(in.getSized());
      case UUID, FIXED, BINARY -> in.getSized();
      case TIMESTAMP, TIMESTAMP_NANO -> TimestampData.fromEpochMillis(in.getNumber(), in.getInt());
      default -> unpackOther(in);
    };
  }

  private Object unpackOther(Cursor in) {
    return switch (type) {
      case DECIMAL -> unpackDecimal(in);
      case STRUCT -> unpackFields(in, newRow());
      case LIST -> children[0].unpackAll(in);
      case MAP -> new Values.Pairs(children[0].unpackAll(in), children[1].unpackAll(in));
      case VARIANT -> Values.Variants.unpack(in);
      default -> throw new IllegalStateException("Cannot unpack a value of " + type);
    };
  }

  GenericRowData newRow() {
    return new GenericRowData(children.length);
  }

  GenericRowData unpackFields(Cursor in, GenericRowData into) {
    for (int i = 0; i < children.length; i++) {
      into.setField(i, children[i].unpack(in));
    }
    return into;
  }

  private ArrayData unpackAll(Cursor in) {
    Object[] values = new Object[in.getInt()];
    for (int i = 0; i < values.length; i++) {
      values[i] = unpack(in);
    }
    return new GenericArrayData(values);
  }

  private DecimalData unpackDecimal(Cursor in) {
    if (in.getByte() != 0) {
      return requireNonNull(DecimalData.fromUnscaledBytes(in.getSized(), precision, scale));
    }
    long unscaled = in.getNumber();
    return DecimalData.isCompact(precision)
        ? DecimalData.fromUnscaledLong(unscaled, precision, scale)
        : requireNonNull(
            DecimalData.fromBigDecimal(BigDecimal.valueOf(unscaled, scale), precision, scale));
  }
}
