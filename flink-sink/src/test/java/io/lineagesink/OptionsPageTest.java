package io.lineagesink;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testing.Blueprint;
import io.lineagesink.testing.DocsPage;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkConfigOptions;
import org.apache.iceberg.flink.FlinkWriteOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/options.md against the code. */
class OptionsPageTest {
  @Test
  void theTableListsEveryOptionWithItsDefault() throws IOException {
    assertThat(DocsPage.read("options.md").rows("The sink's own options"))
        .map(row -> row.get(0) + " = " + row.get(2))
        .containsExactlyElementsOf(
            LineageOptions.ALL.stream()
                .map(option -> option.key() + " = " + defaultOf(option))
                .toList());
  }

  @Test
  void eachOptionIsSetByTheMethodBesideIt(@TempDir Path directory) throws Exception {
    CatalogLoader catalog = Blueprint.catalog("lake", directory);
    Map<Class<?>, Object> samples =
        Map.of(
            Duration.class,
            Duration.ofSeconds(1),
            int.class,
            1,
            String.class,
            "token",
            MemorySize.class,
            MemorySize.ofMebiBytes(1));
    Field options = LineageSinkBuilder.class.getDeclaredField("ownOptions");
    options.setAccessible(true);

    for (List<String> row : DocsPage.read("options.md").rows("The sink's own options")) {
      if (row.get(1).isEmpty()) {
        continue;
      }
      LineageSink.Builder builder = new Blueprint(catalog).ours();
      Method method =
          Stream.of(LineageSinkBuilder.class.getMethods())
              .filter(candidate -> candidate.getName().equals(row.get(1)))
              .findAny()
              .orElseThrow();
      method.invoke(builder, Stream.of(method.getParameterTypes()).map(samples::get).toArray());

      assertThat(((Map<?, ?>) options.get(builder)).containsKey(row.get(0)))
          .as(row.get(1))
          .isTrue();
    }
  }

  /** The committer's threads and retries are its own; ManifestReuseTest shows the latter. */
  @Test
  void thePageNamesTheSettingsOfIcebergsCommitterThatHaveNoEffect() throws IOException {
    assertThat(DocsPage.read("options.md").rows("Settings without effect"))
        .map(row -> row.get(0))
        .containsExactly(
            FlinkConfigOptions.TABLE_EXEC_ICEBERG_WORKER_POOL_SIZE.key(),
            TableProperties.COMMIT_NUM_RETRIES.replace("num-retries", "*"));
  }

  @Test
  void theStockKeysOnThePageExist() throws IOException {
    assertThat(DocsPage.read("options.md").rows("Maintenance"))
        .map(row -> row.get(0))
        .containsExactly(
            FlinkWriteOptions.COMPACTION_ENABLE.key(),
            FlinkWriteOptions.EXPIRE_SNAPSHOTS_ENABLE.key(),
            FlinkWriteOptions.DELETE_ORPHAN_FILES_ENABLE.key());
  }

  private static String defaultOf(ConfigOption<?> option) {
    return option.defaultValue() instanceof Duration duration
        ? TimeUtils.formatWithHighestUnit(duration)
        : Objects.toString(option.defaultValue(), "none");
  }
}
