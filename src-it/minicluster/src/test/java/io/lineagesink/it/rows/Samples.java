package io.lineagesink.it.rows;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.variant.Variant;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Random types, narrower forms of them, and their values. */
final class Samples {
  private static final List<String> PRIMITIVES =
      List.of(
          "boolean",
          "long",
          "double",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "string",
          "uuid",
          "fixed[3]",
          "binary",
          "decimal(18,2)",
          "decimal(38,2)");

  private final Random random;
  private final List<Type> leaves = new ArrayList<>();
  private int lastId;

  Samples(Random random, int formatVersion, FileFormat format) {
    this.random = random;
    PRIMITIVES.forEach(name -> leaves.add(Types.fromTypeName(name)));
    if (formatVersion >= 3) {
      leaves.addAll(
          List.of(Types.TimestampNanoType.withZone(), Types.TimestampNanoType.withoutZone()));
      if (format == FileFormat.PARQUET) {
        leaves.add(Types.VariantType.get());
      }
    }
  }

  int id() {
    return ++lastId;
  }

  /** Every primitive type once, and some nested ones. */
  List<Type> types() {
    List<Type> types = new ArrayList<>(leaves);
    IntStream.range(0, 6).forEach(i -> types.add(nested(i % 3, 2)));
    return types;
  }

  private Type any(int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return nested(random.nextInt(3), depth);
    }
    // Flink's arrays and Iceberg's generic reader do not take variants everywhere.
    return leaves.get(random.nextInt(PRIMITIVES.size()));
  }

  private Type nested(int kind, int depth) {
    return switch (kind) {
      case 0 -> Types.ListType.ofOptional(id(), any(depth - 1));
      case 1 -> Types.MapType.ofOptional(id(), id(), Types.StringType.get(), any(depth - 1));
      default ->
          Types.StructType.of(
              IntStream.range(0, 3)
                  .mapToObj(i -> optional(id(), "f" + i, any(depth - 1)))
                  .toList());
    };
  }

  /** A type that a column of the given one can take, with new field IDs. */
  Type narrower(Type type) {
    return switch (type.typeId()) {
      case LONG -> random.nextBoolean() ? type : Types.IntegerType.get();
      case DOUBLE -> random.nextBoolean() ? type : Types.FloatType.get();
      case DECIMAL -> random.nextBoolean() ? type : Types.DecimalType.of(9, 2);
      case LIST -> Types.ListType.ofOptional(id(), narrower(type.asListType().elementType()));
      case MAP ->
          Types.MapType.ofOptional(
              id(), id(), Types.StringType.get(), narrower(type.asMapType().valueType()));
      case STRUCT -> {
        // Always the first field: a reader sees no struct in a file that has none of its fields.
        List<Types.NestedField> fields =
            type.asStructType().fields().stream()
                .filter(field -> field.name().equals("f0") || random.nextBoolean())
                .map(field -> optional(id(), field.name(), narrower(field.type())))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(fields, random);
        yield Types.StructType.of(fields);
      }
      default -> type;
    };
  }

  Object value(Type type) {
    if (random.nextInt(6) == 0) {
      return null;
    }
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt();
      case LONG -> random.nextLong();
      case FLOAT -> random.nextInt(9) == 0 ? Float.NaN : random.nextFloat() - 0.5f;
      case DOUBLE -> random.nextInt(9) == 0 ? Double.NEGATIVE_INFINITY : random.nextGaussian();
      case DATE -> random.nextInt(40_000) - 10_000;
      case TIME -> random.nextInt(86_400_000);
      case TIMESTAMP -> TimestampData.fromEpochMillis(millis(), 1000 * random.nextInt(1000));
      case TIMESTAMP_NANO -> TimestampData.fromEpochMillis(millis(), random.nextInt(1_000_000));
      case STRING -> StringData.fromString("é✓".repeat(random.nextInt(3)) + random.nextInt(100));
      case UUID -> bytes(16);
      case FIXED -> bytes(3);
      case BINARY -> bytes(random.nextInt(5));
      case DECIMAL -> {
        int precision = ((Types.DecimalType) type).precision();
        BigInteger digits = new BigInteger(1 + random.nextInt(3 * precision), random);
        yield DecimalData.fromBigDecimal(
            new BigDecimal(random.nextBoolean() ? digits : digits.negate(), 2), precision, 2);
      }
      case VARIANT -> Variant.newBuilder().of("v" + random.nextInt());
      case LIST ->
          new GenericArrayData(
              IntStream.range(0, random.nextInt(3))
                  .mapToObj(i -> value(type.asListType().elementType()))
                  .toArray());
      case MAP -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        IntStream.range(0, random.nextInt(3))
            .forEach(
                i -> map.put(StringData.fromString("k" + i), value(type.asMapType().valueType())));
        yield new GenericMapData(map);
      }
      default ->
          GenericRowData.of(
              type.asStructType().fields().stream().map(field -> value(field.type())).toArray());
    };
  }

  /** After 1970: ORC's own format moves some earlier times by a second. */
  private long millis() {
    return random.nextLong(4_000_000_000_000L);
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
