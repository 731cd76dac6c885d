package io.lineagesink.bench.rig;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The rows of a workload. Each is a function of its ID, and cheap to make. */
public enum Shape {
  /** An ID, a time within 4 days, one of 8 regions, a number and one of 1,000 short strings. */
  NARROW(5),
  /** The same, and 15 more numbers and strings. */
  WIDE(20);

  private static final long START_MILLIS = 1_700_006_400_000L;
  private static final long SPAN_MILLIS = 4 * 86_400_000L;
  private static final StringData[] REGIONS = strings("region-", 8);
  private static final StringData[] WORDS = strings("some-value-", 1000);

  private final int columns;

  Shape(int columns) {
    this.columns = columns;
  }

  /** {@return the columns {@code id}, {@code ts}, {@code region}, {@code c3}, {@code c4}, ...} */
  public Schema schema() {
    List<Types.NestedField> fields = new ArrayList<>();
    fields.add(Types.NestedField.required(1, "id", Types.LongType.get()));
    fields.add(Types.NestedField.optional(2, "ts", Types.TimestampType.withZone()));
    fields.add(Types.NestedField.optional(3, "region", Types.StringType.get()));
    for (int i = 3; i < columns; i++) {
      Type type = i % 2 == 1 ? Types.DoubleType.get() : Types.StringType.get();
      fields.add(Types.NestedField.optional(i + 1, "c" + i, type));
    }
    return new Schema(fields);
  }

  RowData row(long id) {
    long mixed = (id * 0x9E3779B97F4A7C15L) >>> 16;
    GenericRowData row = new GenericRowData(columns);
    row.setField(0, id);
    row.setField(1, TimestampData.fromEpochMillis(START_MILLIS + (mixed >>> 8) % SPAN_MILLIS));
    row.setField(2, REGIONS[(int) (mixed % REGIONS.length)]);
    for (int i = 3; i < columns; i++) {
      int value = (int) ((mixed >>> i) % WORDS.length);
      row.setField(i, i % 2 == 1 ? (Object) (value / 4.0) : WORDS[value]);
    }
    return row;
  }

  private static StringData[] strings(String prefix, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> StringData.fromBytes((prefix + i).getBytes(StandardCharsets.UTF_8)))
        .toArray(StringData[]::new);
  }
}
