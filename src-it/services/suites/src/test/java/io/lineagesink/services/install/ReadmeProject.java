package io.lineagesink.services.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** A Maven project that holds the README's example job, and a pom made of the README's XML. */
final class ReadmeProject {
  private static final String LOOPBACK =
      """
      rest.bind-address: 127.0.0.1
      jobmanager.bind-host: 127.0.0.1
      taskmanager.bind-host: 127.0.0.1
      """;

  private ReadmeProject() {}

  /** Builds the project, runs it as {@code flink run} would, and reads its table. */
  static void buildAndRun(Workstation user) throws Exception {
    Path project = user.home().resolve("job");
    Path sources = Files.createDirectories(project.resolve("src/main/java"));
    Files.writeString(sources.resolve("Example.java"), blocks("java").get(0));
    String classPath = user.build(project, pomContent());
    assertThat(classPath).contains(user.installed(".jar").toString());

    Files.writeString(user.home().resolve("config.yaml"), LOOPBACK);
    String location = user.home().resolve("table").toString();
    user.run(
        project,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-cp",
        classPath,
        "org.apache.flink.client.cli.CliFrontend",
        "run",
        "--target=local",
        "--class=Example",
        "target/job-1.jar",
        location);

    Table table = new HadoopTables().load(location);
    List<Object> ids = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      rows.forEach(row -> ids.add(row.getField("id")));
    }
    assertThat(ids)
        .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, 1000).boxed().toList());
    assertThat(table.currentSnapshot().summary()).containsKey("lineage.id");
  }

  /** The first block is the library's dependency. It goes where the second has its comment. */
  private static String pomContent() throws IOException {
    List<String> xml = blocks("xml");
    String marker = "<!-- the dependency above -->";
    assertThat(xml.get(1)).contains(marker);
    return xml.get(1).replace(marker, xml.get(0));
  }

  private static List<String> blocks(String language) throws IOException {
    String readme = Files.readString(Build.checkout().resolve("README.md"));
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(readme)
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
