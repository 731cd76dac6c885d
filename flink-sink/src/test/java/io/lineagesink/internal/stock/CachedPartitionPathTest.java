package io.lineagesink.internal.stock;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.PartitionKeySelector;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CachedPartitionPathTest {
  private record Column(Type type, List<Object> values) {
    Column(Type type, Object... values) {
      this(type, List.of(values));
    }
  }

  private record Field(Transform<?, ?> transform, UnaryOperator<PartitionSpec.Builder> add) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field(Transforms.identity(), spec -> spec.identity("c")),
          new Field(Transforms.bucket(3), spec -> spec.bucket("c", 3)),
          new Field(Transforms.truncate(2), spec -> spec.truncate("c", 2)),
          new Field(Transforms.year(), spec -> spec.year("c")),
          new Field(Transforms.month(), spec -> spec.month("c")),
          new Field(Transforms.day(), spec -> spec.day("c")),
          new Field(Transforms.hour(), spec -> spec.hour("c")),
          new Field(Transforms.alwaysNull(), spec -> spec.alwaysNull("c")));

  private static final Object[] MICROS = {
    TimestampData.fromEpochMillis(0),
    TimestampData.fromEpochMillis(0, 1000),
    TimestampData.fromEpochMillis(-1, 999_000),
    TimestampData.fromEpochMillis(3_600_000),
    TimestampData.fromEpochMillis(1_700_000_000_123L)
  };
  private static final Object[] NANOS = {
    TimestampData.fromEpochMillis(0),
    TimestampData.fromEpochMillis(0, 1),
    TimestampData.fromEpochMillis(-1, 999_999),
    TimestampData.fromEpochMillis(1_700_000_000_123L, 5)
  };

  // Among them are values that have equal hash codes, and values that == would call equal.
  private static final List<Column> COLUMNS =
      List.of(
          new Column(Types.BooleanType.get(), true, false),
          new Column(Types.IntegerType.get(), 0, 1, -1, 2, Integer.MAX_VALUE, Integer.MIN_VALUE),
          new Column(Types.LongType.get(), 0L, -1L, 1L, 1L << 32, Long.MAX_VALUE),
          new Column(Types.FloatType.get(), 0f, -0f, Float.NaN, 1.5f, Float.NEGATIVE_INFINITY),
          new Column(Types.DoubleType.get(), 0d, -0d, Double.NaN, 1.5d, Double.MIN_VALUE),
          new Column(Types.DecimalType.of(9, 2), decimals(9, "0", "-0.01", "1.10", "11")),
          new Column(Types.DecimalType.of(38, 2), decimals(38, "0", "1e30", "-1e30")),
          new Column(Types.DateType.get(), 0, -1, 31, 19_675),
          new Column(Types.TimeType.get(), 0, 1, 86_399_999),
          new Column(Types.TimestampType.withZone(), MICROS),
          new Column(Types.TimestampType.withoutZone(), MICROS),
          new Column(Types.TimestampNanoType.withZone(), NANOS),
          new Column(Types.TimestampNanoType.withoutZone(), NANOS),
          new Column(
              Types.StringType.get(),
              strings("", "null", "Aa", "BB", "a b", "a+b", "a/c=d", "é😀ü", "x".repeat(600))),
          new Column(Types.UUIDType.get(), bytes(16, 0), bytes(16, 1), bytes(16, -1)),
          new Column(Types.FixedType.ofLength(3), bytes(3, 0), bytes(3, 1), bytes(3, -1)),
          new Column(Types.BinaryType.get(), bytes(0, 0), bytes(1, 0), bytes(2, 7), bytes(9, 7)));

  private int stockCalls;

  static Stream<Arguments> everyTransformOfEveryType() {
    return COLUMNS.stream()
        .flatMap(
            column ->
                FIELDS.stream()
                    .filter(field -> field.transform().canTransform(column.type()))
                    .map(field -> Arguments.of(field.transform(), column.type(), field, column)));
  }

  @ParameterizedTest(name = "{0} of {1}")
  @MethodSource("everyTransformOfEveryType")
  void givesTheStockKey(Transform<?, ?> transform, Type type, Field field, Column column)
      throws Exception {
    Schema schema = schemaOf(type);
    List<RowData> rows = new ArrayList<>();
    rows.add(new GenericRowData(1));
    column.values().forEach(value -> rows.add(GenericRowData.of(value)));

    assertSameKeys(field.add().apply(PartitionSpec.builderFor(schema)).build(), rows);
  }

  @Test
  void givesTheStockKeyForSeveralAndNestedFields() throws Exception {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "a", Types.StringType.get()),
            Types.NestedField.optional(2, "b", Types.StringType.get()),
            Types.NestedField.optional(
                3,
                "s",
                Types.StructType.of(Types.NestedField.optional(4, "n", Types.LongType.get()))));
    PartitionSpec spec =
        PartitionSpec.builderFor(schema).identity("a").truncate("b", 1).bucket("s.n", 4).build();
    Object[] texts = Arrays.copyOf(strings("", "x", "xy", "y"), 5);
    Random random = new Random(1);
    List<RowData> rows = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      RowData nested = i % 7 == 0 ? null : GenericRowData.of(random.nextLong());
      rows.add(GenericRowData.of(texts[random.nextInt(5)], texts[random.nextInt(5)], nested));
    }

    assertSameKeys(spec, rows);
  }

  @Test
  void reusedBytesDoNotChangeWhatWasRemembered() throws Exception {
    KeySelector<RowData, String> cached = counted(Types.BinaryType.get());
    // Two values with one hash code, so that the look-up reaches the remembered one.
    byte[] reused = {31, 0};
    assertThat(cached.getKey(GenericRowData.of((Object) reused))).isEqualTo("c=HwA%3D");

    reused[0] = 0;
    reused[1] = 1;

    assertThat(cached.getKey(GenericRowData.of((Object) reused))).isEqualTo("c=AAE%3D");
  }

  @Test
  void makesEachPathOnceUntilTheCacheIsFull() throws Exception {
    KeySelector<RowData, String> cached = counted(Types.IntegerType.get());
    for (int i = 0; i < 3 * CachedPartitionPath.MAX_PATHS; i++) {
      cached.getKey(GenericRowData.of(i % CachedPartitionPath.MAX_PATHS));
    }
    assertThat(stockCalls).isEqualTo(CachedPartitionPath.MAX_PATHS);

    assertThat(cached.getKey(GenericRowData.of(-1))).isEqualTo("c=-1");
    assertThat(cached.getKey(GenericRowData.of(0))).isEqualTo("c=0");

    assertThat(stockCalls).isEqualTo(CachedPartitionPath.MAX_PATHS + 2);
  }

  @Test
  void keepsNoLongPath() throws Exception {
    KeySelector<RowData, String> cached = counted(Types.StringType.get());
    RowData row = GenericRowData.of(strings("x".repeat(CachedPartitionPath.MAX_PATH_LENGTH)));

    assertThat(cached.getKey(row)).isEqualTo(cached.getKey(row));
    assertThat(stockCalls).isEqualTo(2);
  }

  /** Equal keys are in equal key groups. Each row comes twice, and also as a writer receives it. */
  private static void assertSameKeys(PartitionSpec spec, List<RowData> rows) throws Exception {
    Schema schema = spec.schema();
    RowType rowType = FlinkSchemaUtil.convert(schema);
    KeySelector<RowData, String> stock = new PartitionKeySelector(spec, schema, rowType);
    KeySelector<RowData, String> cached =
        InstantiationUtil.clone(new CachedPartitionPath(stock, spec, schema, rowType));
    RowDataSerializer wire = new RowDataSerializer(rowType);
    for (int pass = 0; pass < 2; pass++) {
      for (RowData row : rows) {
        assertThat(cached.getKey(row)).isEqualTo(stock.getKey(row));
        RowData received = wire.toBinaryRow(row);
        assertThat(cached.getKey(received)).isEqualTo(stock.getKey(received));
      }
    }
  }

  private KeySelector<RowData, String> counted(Type type) {
    Schema schema = schemaOf(type);
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("c").build();
    RowType rowType = FlinkSchemaUtil.convert(schema);
    PartitionKeySelector stock = new PartitionKeySelector(spec, schema, rowType);
    KeySelector<RowData, String> counting =
        row -> {
          stockCalls++;
          return stock.getKey(row);
        };
    return new CachedPartitionPath(counting, spec, schema, rowType);
  }

  private static Schema schemaOf(Type type) {
    return new Schema(Types.NestedField.optional(1, "c", type));
  }

  private static Object[] strings(String... values) {
    return Stream.of(values).map(StringData::fromString).toArray();
  }

  private static Object[] decimals(int precision, String... values) {
    return Stream.of(values)
        .map(value -> DecimalData.fromBigDecimal(new BigDecimal(value), precision, 2))
        .toArray();
  }

  private static byte[] bytes(int length, int value) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }
}
