package io.lineagesink.adoption;

import io.lineagesink.testkit.Event;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Rows of any schema, made from an event alone. */
final class Samples {
  private Samples() {}

  /** The first column is the event's key. The others take few values, null among them. */
  static GenericRowData row(Schema schema, Event event) {
    int sequence = sequence(event);
    GenericRowData row = new GenericRowData(schema.columns().size());
    row.setField(0, event.id());
    for (int i = 1; i < row.getArity(); i++) {
      row.setField(
          i, sequence % 5 == 4 ? null : value(schema.columns().get(i).type(), sequence % 5 - 1));
    }
    return row;
  }

  /** The event's position in the feed. */
  static int sequence(Event event) {
    return Integer.parseInt(event.data().substring(1));
  }

  private static Object value(Type type, int n) {
    return switch (type.typeId()) {
      case BOOLEAN -> n % 2 == 0;
      case INTEGER, DATE -> n * 400;
      case LONG -> n * 10_000_000_000L;
      case FLOAT -> n == 0 ? Float.NaN : n * 1.5f;
      case DOUBLE -> n == 0 ? -0.0 : n * 2.25;
      case TIME -> (n + 1) * 3_600_001;
      case TIMESTAMP -> TimestampData.fromEpochMillis(n * 40_000_000_123L, 456_000);
      case TIMESTAMP_NANO -> TimestampData.fromEpochMillis(n * 40_000_000_123L, 456_789);
      case STRING -> StringData.fromString(n == 0 ? "" : n + "é/= 😀");
      case UUID -> ByteBuffer.allocate(16).putLong(n).putLong(-n).array();
      case FIXED, BINARY -> new byte[] {(byte) n, 0, (byte) 0xff};
      case DECIMAL -> decimal((Types.DecimalType) type, n);
      case LIST -> new GenericArrayData(new Object[] {value(type.asListType().elementType(), n)});
      case MAP -> new GenericMapData(Map.of(StringData.fromString("k"), n));
      case STRUCT -> GenericRowData.of(value(type.asStructType().fields().get(0).type(), n));
      default -> throw new IllegalArgumentException("No sample of " + type);
    };
  }

  private static DecimalData decimal(Types.DecimalType type, int n) {
    return DecimalData.fromBigDecimal(
        BigDecimal.valueOf(n * 12_345L, type.scale()), type.precision(), type.scale());
  }
}
