package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepairTest extends LakeCase {
  @ParameterizedTest
  @CsvSource({
    "1,INCREMENTAL",
    "1,REACHABLE",
    "2,INCREMENTAL",
    "2,REACHABLE",
    "3,INCREMENTAL",
    "3,REACHABLE"
  })
  void repairOutlivesCleanup(int version, TestTable.Cleanup cleanup) {
    TestTable t = lake.create(version);
    DataFile twice = t.file("a", "b");
    t.append(twice, t.file("c"));
    t.append(twice, t.file("d"));
    t.append(twice);
    assertThat(t.rows()).hasSize(8);

    lake.run("repair db.t --apply").exits(0).says("Done: remove 2 surplus listings with 4 rows");

    assertThat(lake.commits).hasValue(1);
    assertThat(t.metadata().currentSnapshot().operation()).isEqualTo("delete");
    assertThat(t.metadata().currentSnapshot().summary())
        .containsEntry("total-records", "4")
        .containsEntry("total-data-files", "3");
    t.expire(cleanup);
    assertThat(t.rows()).containsExactly("a", "b", "c", "d");
    // Now the repair's own snapshot expires, which is when a recorded removal would take effect.
    t.append(t.file("e"));
    t.expire(cleanup);
    assertThat(t.metadata().snapshots()).hasSize(1);
    assertThat(t.rows()).containsExactly("a", "b", "c", "d", "e");
    lake.run("audit db.t").exits(0);
  }

  @Test
  void removingAndAddingTheFileDoesNotOutliveCleanup() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice);
    t.commit(t.table().newOverwrite().deleteFile(twice).addFile(twice));
    assertThat(t.rows()).containsExactly("a");
    lake.run("audit db.t").exits(1).says("listed-after-removal", "Pause snapshot expiry");

    t.append(t.file("b"));
    t.expire(TestTable.Cleanup.INCREMENTAL);

    assertThatThrownBy(t::rows).hasMessageContaining(twice.location());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void keepsTheFirstListingAsItWasWithinAMergedManifest(int version) {
    TestTable t = lake.create(version);
    t.table()
        .updateSpec()
        .addField(org.apache.iceberg.expressions.Expressions.truncate("key", 1))
        .commit();
    t.table().updateProperties().set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "2").commit();
    DataFile twice = t.file("a1", "a2");
    long first = t.append(t.file("b"), twice);
    t.append(t.file("c"));
    Map<String, List<Object>> before = describe(t);
    t.append(twice);
    assertThat(t.table().currentSnapshot().allManifests(t.table().io())).hasSize(1);

    lake.run("repair db.t --apply").exits(0);

    assertThat(describe(t)).isEqualTo(before);
    long again = t.append(twice);
    assertThat(Outcome.texts(lake.run("audit db.t --json").table().at("/findings/0/snapshots")))
        .containsExactly("" + first, "" + again);
  }

  private static Map<String, List<Object>> describe(TestTable t) {
    return t.listings().stream()
        .collect(
            Collectors.toMap(
                DataFile::location,
                file ->
                    Arrays.asList(
                        file.dataSequenceNumber(),
                        file.fileSequenceNumber(),
                        file.firstRowId(),
                        file.partition().get(0, String.class),
                        file.recordCount(),
                        file.fileSizeInBytes())));
  }

  @Test
  void keepsStatistics() {
    TestTable t = lake.create(2);
    Map<Integer, java.nio.ByteBuffer> bound = Map.of(1, StandardCharsets.UTF_8.encode("a"));
    DataFile measured =
        DataFiles.builder(t.table().spec())
            .copy(t.file("a"))
            .withMetrics(new Metrics(1L, null, Map.of(1, 1L), Map.of(1, 0L), null, bound, bound))
            .build();
    DataFile twice = t.file("b");
    t.append(twice);
    t.append(twice, measured);

    lake.run("repair db.t --apply").exits(0);

    assertThat(t.listings())
        .filteredOn(file -> file.location().equals(measured.location()))
        .singleElement()
        .extracting(DataFile::lowerBounds)
        .isEqualTo(bound);
  }

  @Test
  void repairsATableThatWasUpgradedSince() {
    TestTable t = lake.create(1);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice, t.file("b"));
    t.table().updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();

    lake.run("repair db.t --apply").exits(0);

    t.append(t.file("c"));
    assertThat(t.rows()).containsExactly("a", "b", "c");
    assertThat(t.listings())
        .extracting(DataFile::firstRowId)
        .doesNotContainNull()
        .doesNotHaveDuplicates();
  }

  @Test
  void repairsAManifestThatIsListedTwice() throws IOException {
    TestTable t = lake.create(2);
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2,
            t.table().spec(),
            t.table().io().newOutputFile(t.table().location() + "/m.avro"),
            null);
    try (writer) {
      writer.add(t.file("a"));
    }
    t.commit(t.table().newFastAppend().appendManifest(writer.toManifestFile()));
    t.commit(t.table().newFastAppend().appendManifest(writer.toManifestFile()));
    assertThat(t.metadata().currentSnapshot().allManifests(t.table().io())).hasSize(2);

    lake.run("repair db.t --apply").exits(0).says("1 surplus listing");

    assertThat(t.metadata().currentSnapshot().allManifests(t.table().io())).hasSize(1);
    t.expire(TestTable.Cleanup.INCREMENTAL);
    assertThat(t.rows()).containsExactly("a");
  }

  @Test
  void laterMergesRewritesAndCompactionKeepTheRepair() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice, t.file("b"));
    lake.run("repair db.t --apply").exits(0);

    t.table().updateProperties().set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "2").commit();
    t.append(t.file("c"));
    t.commit(t.table().rewriteManifests().clusterBy(file -> "all"));
    assertThat(t.rows()).containsExactly("a", "b", "c");
    t.compact(t.listings(), "a", "b", "c");

    lake.run("audit db.t").exits(0);
    t.expire(TestTable.Cleanup.INCREMENTAL);
    assertThat(t.rows()).containsExactly("a", "b", "c");
  }

  @Test
  void aCompactionThatReadTheDoubledRowsCannotCommitAfterTheRepair() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    RewriteFiles late = t.table().newRewrite().validateFromSnapshot(t.append(twice));
    late.deleteFile(twice).addFile(t.file("a", "a"));

    lake.run("repair db.t --apply").exits(0);

    assertThatThrownBy(late::commit).hasMessageContaining("2 added records > 1 replaced");
    assertThat(t.rows()).containsExactly("a");
  }

  @Test
  void repairsOnlyTheGivenBranch() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice);
    t.table().manageSnapshots().createBranch("audit").commit();
    t.append(t.file("b"));

    lake.run("repair db.t --branch audit --apply").exits(0);

    t.expire(TestTable.Cleanup.REACHABLE);
    assertThat(t.rows("audit")).containsExactly("a");
    assertThat(t.rows()).containsExactly("a", "a", "b");
  }

  @Test
  void withoutApplyItShowsThePlanAndWritesNothing() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a", "b");
    t.append(twice);
    t.append(twice);
    String before = t.version();

    lake.run("repair db.t")
        .exits(1)
        .says(twice.location(), "Plan: remove 1 surplus listing with 2 rows");
    JsonNode json = lake.run("repair db.t --json").exits(1).json();

    assertThat(json.get("outcome").asText()).isEqualTo("planned");
    assertThat(json.at("/plan/surplusRows").asLong()).isEqualTo(2);
    assertThat(t.version()).isEqualTo(before);
  }

  @Test
  void aSecondRunChangesNothing() {
    TestTable t = lake.create(2);
    DataFile twice = t.file("a");
    t.append(twice);
    t.append(twice);
    lake.run("repair db.t --apply").exits(0);
    String repaired = t.version();

    lake.run("repair db.t --apply").exits(0).says("Nothing to do");

    assertThat(t.version()).isEqualTo(repaired);
  }

  @Test
  void randomHistoriesEndExact() {
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      TestTable t = TestTable.create(lake.catalog, "db.t" + seed, 1 + seed % 3);
      t.table().updateProperties().set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "3").commit();
      Map<DataFile, String> live = new LinkedHashMap<>();
      for (int step = 0; step < 14; step++) {
        List<DataFile> known = new ArrayList<>(live.keySet());
        Collections.shuffle(known, random);
        switch (known.isEmpty() ? 0 : random.nextInt(8)) {
          case 0, 1, 2 -> {
            DataFile file = t.file("row" + step);
            live.put(file, "row" + step);
            t.append(
                Stream.concat(Stream.of(file), known.stream().limit(random.nextInt(3)))
                    .toArray(DataFile[]::new));
          }
          case 3 -> t.append(known.get(0));
          case 4 -> t.commit(t.table().rewriteManifests().clusterBy(file -> file.recordCount()));
          case 5 -> t.expire(anyCleanup(random));
          case 6 -> lake.run("repair " + t.name() + " --apply").exits(0);
          default -> t.commit(t.table().newFastAppend().appendFile(known.get(0)));
        }
      }
      lake.run("repair " + t.name() + " --apply").exits(0);
      t.append();
      t.expire(anyCleanup(random));
      assertThat(t.rows()).as("seed %s", seed).containsExactlyInAnyOrderElementsOf(live.values());
    }
  }

  private static TestTable.Cleanup anyCleanup(Random random) {
    return random.nextBoolean() ? TestTable.Cleanup.INCREMENTAL : TestTable.Cleanup.REACHABLE;
  }
}
