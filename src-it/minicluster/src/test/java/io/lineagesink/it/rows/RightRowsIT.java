package io.lineagesink.it.rows;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.JobCase;
import io.lineagesink.testkit.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The cases of docs/failures.md in which the rows themselves go wrong, on both makers' sinks. */
class RightRowsIT extends JobCase {
  private static final Type TEXT = Types.StringType.get();
  private static final Types.NestedField ID = required(1, "id", Types.IntegerType.get());
  private static final Schema KEY = new Schema(ID);
  private static final Schema NAMED = new Schema(ID, optional(2, "name", TEXT));
  private static final Schema NOTED =
      new Schema(ID, optional(2, "name", TEXT), optional(3, "note", TEXT));
  private static final Schema NOTE_FIRST =
      new Schema(
          optional(1, "note", TEXT),
          required(2, "id", Types.IntegerType.get()),
          optional(3, "name", TEXT));

  /** A row of the page's table. If our job stops, its error holds {@code error}. */
  @SuppressWarnings("ArrayRecordComponent")
  record Case(String name, Consumer<Story> story, String... error) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Case> cases() {
    return Stream.of(
        new Case(
            "key by name",
            story -> {
              story.upsertBy("id").add(NAMED, 1, "ann").add(NAMED, 2, "ann").stop();
              story.add(NOTE_FIRST, "n", 3, "ann");
            }),
        new Case(
            "spec changed",
            story -> {
              story.single(NAMED).upsertBy("id").create(NAMED);
              story.add(NAMED, 1, "old").add(NAMED, 2, "old").stop();
              story.table().updateSpec().addField(Expressions.bucket("id", 4)).commit();
              story.add(NAMED, 1, "new").add(RowKind.DELETE, NAMED, 2, "old");
            }),
        new Case(
            "column added again",
            story -> {
              story.create(NAMED).updateSchema().deleteColumn("name").commit();
              story.table().updateSchema().addColumn("name", TEXT).commit();
              story.add(NAMED, 1, "kept");
            }),
        new Case(
            "delete by key alone",
            story -> {
              story.upsertBy("id").create(NAMED).updateSchema().addColumn("note", TEXT).commit();
              story.add(NOTED, 1, "ann", "n").stop().add(RowKind.DELETE, KEY, 1);
            }),
        new Case(
            "new column within a checkpoint",
            story -> {
              story.upsertBy("id").create(NAMED);
              story.options.put("dynamic-sink.immediate-table-update", "true");
              story.add(NAMED, 1, "old").add(NOTED, 1, "new", "n");
            }),
        new Case(
            "dot in a name",
            story -> {
              story.name = TableIdentifier.of("db", "orders.v1");
              story.create(NAMED);
              story.add(NAMED, 1, "ann");
            }),
        new Case(
            "key changed",
            story -> {
              story.single(NAMED).upsertBy("id", "name").create(NAMED);
              story.add(NAMED, 1, "north").stop();
              story
                  .add(RowKind.UPDATE_BEFORE, NAMED, 1, "north")
                  .add(RowKind.UPDATE_AFTER, NAMED, 1, "south");
            }),
        new Case(
            "delete without a key",
            story -> {
              story.single(NAMED).create(NAMED);
              story.add(NAMED, 1, "ann").add(RowKind.DELETE, NAMED, 1, "ann");
            },
            "db.t",
            "DELETE, but there is no key"),
        new Case(
            "write default",
            story -> {
              story
                  .create(KEY, "format-version", "3")
                  .updateSchema()
                  .addColumn("name", TEXT)
                  .updateColumnDefault("name", Literal.of("new"))
                  .commit();
              story.add(NOTED.select("id", "note"), 1, "n");
            }),
        new Case(
            "null in a required column",
            story -> {
              Schema strict = new Schema(ID, required(2, "name", TEXT));
              story.single(strict).create(strict, "write.format.default", "orc");
              story.add(strict, 1, null);
            },
            "db.t",
            "column name is required, but the value is null"),
        new Case(
            "reordered delete",
            story -> {
              story.upsertBy("id").create(NOTED);
              story.add(NOTED, 1, "ann", "n").stop().add(RowKind.DELETE, NOTE_FIRST, "n", 1, "ann");
            }),
        new Case(
            "upserts by range",
            story -> {
              story.mode = DistributionMode.RANGE;
              story.options.put("dynamic-sink.immediate-table-update", "true");
              story.upsertBy("id").add(NAMED, 1, "old").add(NAMED, 1, "new");
            }),
        new Case("old row schema, Parquet", story -> oldRowSchema(story, "parquet")),
        new Case("old row schema, Avro", story -> oldRowSchema(story, "avro")),
        new Case("old row schema, ORC", story -> oldRowSchema(story, "orc")),
        new Case(
            "SMALLINT key",
            story -> {
              story.upsertBy("id").create(NAMED);
              story.rows =
                  ResolvedSchema.of(
                      Column.physical("id", DataTypes.SMALLINT().notNull()),
                      Column.physical("name", DataTypes.STRING()));
              story.add(NAMED, (short) -1, "old").stop().add(NAMED, (short) -1, "new");
            }),
        new Case(
            "upgraded to v3",
            story -> {
              story.single(NAMED).upsertBy("id").create(NAMED);
              story.job().awaitRunning();
              story.table().updateProperties().set("format-version", "3").commit();
              story.add(NAMED, 1, "old").add(NAMED, 1, "new").job().checkpoint();
              story.job().await("the commit", () -> Tables.recordCount(story.table()) > 0);
            }),
        new Case(
            "variant column",
            story -> {
              story.create(KEY, "format-version", "3");
              story.add(
                  new Schema(ID, optional(2, "v", Types.VariantType.get())),
                  1,
                  Variant.newBuilder().of("ann"));
            }),
        new Case(
            "struct without fields",
            story -> story.add(new Schema(ID, optional(2, "s", Types.StructType.of())), 1, null)),
        new Case(
            "new column and narrower type",
            story -> {
              story.create(new Schema(required(1, "id", Types.LongType.get())));
              story.add(NAMED, 1, "ann");
            }),
        new Case(
            "upserts into v1",
            story -> {
              story.single(NAMED).upsertBy("id").create(NAMED, "format-version", "1");
              story.add(NAMED, 1, "ann");
            },
            "db.t",
            "upgrade the table"),
        new Case(
            "wrong type",
            story -> {
              story.create(NAMED);
              story.add(new Schema(ID, optional(2, "name", Types.BooleanType.get())), 1, true);
            },
            "db.t",
            "column name is string in the table, but BOOLEAN"),
        new Case(
            "misspelt codec",
            story -> {
              story.create(NAMED, "write.parquet.compression-codec", "zstdd");
              story.add(NAMED, 1, "ann");
            },
            "db.t",
            "zstdd"),
        new Case(
            "other case",
            story -> {
              story.options.put("dynamic-sink.case-sensitive", "false");
              story.create(NAMED);
              story.add(
                  new Schema(optional(1, "NAME", TEXT), required(2, "ID", Types.IntegerType.get())),
                  "ann",
                  1);
            }));
  }

  private static void oldRowSchema(Story story, String format) {
    story.single(NAMED).create(NAMED, "write.format.default", format);
    story.add(NAMED, 1, "ann").stop();
    story.table().updateSchema().addColumn("note", TEXT).commit();
    story.add(NAMED, 2, "bob");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void ourSinkDoesWhatThePageSays(Case test) throws IOException {
    try (Story story = new Story(warehouse, dir, true)) {
      assertThat(story.tell(test.story())).isEqualTo(page(test, 4));
      if (test.error().length > 0) {
        assertThat(story.job().lastFailure()).contains(test.error()).doesNotContain("ann]", "ann)");
        assertThat(story.job().checkpointStats().getCounts().getNumberOfCompletedCheckpoints())
            .isZero();
        assertThat(Cells.read(story.table())).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void icebergsSinkDoesWhatThePageSays(Case test) throws IOException {
    try (Story story = new Story(warehouse, dir, false)) {
      assertThat(story.tell(test.story())).isEqualTo(page(test, 3));
    }
  }

  private static String page(Case test, int column) throws IOException {
    return Files.readAllLines(Path.of("../../docs/failures.md")).stream()
        .filter(line -> line.startsWith("| " + test.name() + " |"))
        .map(line -> line.split("\\|", -1)[column].strip().replace("`", ""))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void noChangeOvertakesAnotherWhileTheTableIsCreated() {
    try (Story story = new Story(warehouse, dir, true)) {
      story.upsertBy("id");
      IntStream.range(0, 50_000).forEach(id -> story.add(NAMED, id, "old").add(NAMED, id, "new"));
      story.stop();

      List<Map<String, String>> rows = Cells.read(story.table());
      assertThat(rows.size()).isEqualTo(50_000);
      assertThat(rows.stream().map(row -> row.get("name")).distinct()).containsExactly("new");
    }
  }

  @Test
  void afterTheUpgradeThatItsErrorAsksForARefusedJobLosesNothing() {
    try (Story story = new Story(warehouse, dir, true)) {
      story.upsertBy("id").create(NAMED, "format-version", "1");
      story.stop();
      assertThat(story.tell(it -> it.add(NAMED, 1, "old").add(NAMED, 1, "new"))).isEqualTo("stops");
      story.table().updateProperties().set("format-version", "2").commit();

      assertThat(story.tell(Story::discardJob)).isEqualTo("1 new");
    }
  }

  @ParameterizedTest
  @EnumSource
  void uuidsBesideATinyintAndANewColumnLandInEveryDistribution(DistributionMode mode) {
    Schema table =
        new Schema(ID, optional(2, "new", TEXT), optional(3, "uuid", Types.UUIDType.get()));
    try (Story story = new Story(warehouse, dir, true)) {
      story.mode = mode;
      story.spec = PartitionSpec.builderFor(table).bucket("uuid", 2).identity("id").build();
      story.create(table);
      story.rows =
          ResolvedSchema.of(
              Column.physical("id", DataTypes.TINYINT().notNull()),
              Column.physical("uuid", DataTypes.BINARY(16)));
      String uuid = "00112233445566778899aabbccddeeff";

      assertThat(story.tell(it -> it.add(table, (byte) -1, HexFormat.of().parseHex(uuid))))
          .isEqualTo("-1 " + uuid);
    }
  }

  @Test
  void rowsOfASingleTableSinkSurviveARename() {
    try (Story story = new Story(warehouse, dir, true)) {
      story.single(NOTED).create(NOTED);
      story.job().awaitRunning();
      story.table().updateSchema().renameColumn("name", "was").commit();
      story.table().updateSchema().renameColumn("note", "name").commit();
      story.job().failover();

      assertThat(story.tell(it -> it.add(NOTED, 1, "ann", "n"))).isEqualTo("1 n ann");
    }
  }
}
