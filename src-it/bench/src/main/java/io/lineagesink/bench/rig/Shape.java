package io.lineagesink.bench.rig;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * The rows of a workload. Each is a function of its number, and cheap to make.
 *
 * @param regions how many different regions the rows have
 * @param changesPerKey how many rows share an ID, which is then the table's key; 0 without a key
 */
public record Shape(List<Kind> columns, int regions, int changesPerKey) implements Serializable {
  /** An ID, a time within 4 days, one of 8 regions, a number and one of 1,000 short strings. */
  public static final Shape NARROW = timed(5, Kind.DOUBLE, Kind.WORD);

  /** The same, and 15 more numbers and strings. */
  public static final Shape WIDE = timed(20, Kind.DOUBLE, Kind.WORD);

  /** An ID, one of 32 regions, and one of 1,000 short strings. */
  public static final Shape THREE = new Shape(List.of(Kind.ID, Kind.REGION, Kind.WORD), 32, 0);

  /** 40 columns of six types, with 32 regions. */
  public static final Shape MIXED =
      timed(40, Kind.DOUBLE, Kind.WORD, Kind.INT, Kind.LONG, Kind.BOOLEAN).in(32);

  /** Within a run of this many keys, each is changed once before any is changed again. */
  private static final int KEYS_PER_RUN = 1000;

  private static final long START_MILLIS = 1_700_006_400_000L;
  private static final long SPAN_MILLIS = 4 * 86_400_000L;
  private static final StringData[] REGIONS = strings("region-", 10_000);
  private static final StringData[] WORDS = strings("some-value-", 1000);

  /** What a column holds. */
  public enum Kind {
    ID,
    TIME,
    REGION,
    DOUBLE,
    WORD,
    INT,
    LONG,
    BOOLEAN
  }

  private static Shape timed(int count, Kind... rest) {
    List<Kind> columns = new ArrayList<>(List.of(Kind.ID, Kind.TIME, Kind.REGION));
    IntStream.range(0, count - columns.size()).forEach(i -> columns.add(rest[i % rest.length]));
    return new Shape(List.copyOf(columns), 8, 0);
  }

  /** {@return this shape with another number of regions, up to 10,000} */
  public Shape in(int newRegions) {
    return new Shape(columns, newRegions, changesPerKey);
  }

  /** {@return this shape with the key (id, region). Write it in multiples of 1,000 keys} */
  public Shape keyed(int changes) {
    return new Shape(columns, regions, changes);
  }

  /** {@return the columns {@code id}, {@code ts} and {@code region}, and others by position} */
  public Schema schema() {
    List<Types.NestedField> fields = new ArrayList<>();
    for (Kind kind : columns) {
      int id = fields.size() + 1;
      String name = "c" + fields.size();
      fields.add(
          switch (kind) {
            case ID -> required(id, "id", Types.LongType.get());
            case TIME -> optional(id, "ts", Types.TimestampType.withZone());
            case REGION ->
                changesPerKey > 0
                    ? required(id, "region", Types.StringType.get())
                    : optional(id, "region", Types.StringType.get());
            case DOUBLE -> optional(id, name, Types.DoubleType.get());
            case WORD -> optional(id, name, Types.StringType.get());
            case INT -> optional(id, name, Types.IntegerType.get());
            case LONG -> optional(id, name, Types.LongType.get());
            case BOOLEAN -> optional(id, name, Types.BooleanType.get());
          });
    }
    return new Schema(
        fields, changesPerKey > 0 ? Set.of(1, columns.indexOf(Kind.REGION) + 1) : Set.of());
  }

  /** {@return how many IDs so many rows have} */
  long ids(long rows) {
    return rows / Math.max(1, changesPerKey);
  }

  RowData row(long number) {
    long id =
        changesPerKey > 1
            ? ids(number) / KEYS_PER_RUN * KEYS_PER_RUN + number % KEYS_PER_RUN
            : number;
    long mixed = mix(number);
    GenericRowData row = new GenericRowData(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      int value = (int) ((mixed >>> (i % 32)) % WORDS.length);
      row.setField(
          i,
          switch (columns.get(i)) {
            case ID -> id;
            case TIME -> TimestampData.fromEpochMillis(START_MILLIS + (mixed >>> 8) % SPAN_MILLIS);
            case REGION -> REGIONS[(int) (mix(id) % regions)];
            case DOUBLE -> value / 4.0;
            case WORD -> WORDS[value];
            case INT -> value;
            case LONG -> value * 1_000_003L;
            case BOOLEAN -> value % 2 == 0;
          });
    }
    return row;
  }

  private static long mix(long number) {
    return (number * 0x9E3779B97F4A7C15L) >>> 16;
  }

  private static StringData[] strings(String prefix, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> StringData.fromBytes((prefix + i).getBytes(StandardCharsets.UTF_8)))
        .toArray(StringData[]::new);
  }
}
