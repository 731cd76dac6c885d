package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Await;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The packaged jar runs in a JVM that has only what a user deploys beside it. */
class PackagedJarIT {
  private static final Path PACKAGED = Path.of("target", "packaged");

  /** The jars that may be there, by name. Any other is left off the class path. */
  private static final Pattern ALLOWED =
      Pattern.compile(
          String.join(
              "|",
              "lineage-flink-sink-.*",
              "flink-.*",
              "hadoop-client-(api|runtime)-.*",
              // What Flink and Hadoop's client depend on.
              "(slf4j-api|commons-.*|kryo|reflectasm|minlog|objenesis|jsr305)-.*",
              "(snappy-java|lz4-java|async-profiler|javassist|snakeyaml-engine|icu4j)-.*",
              // The test's own harness and catalog.
              "(lineage-testkit|sqlite-jdbc)-.*"));

  static Stream<String> icebergVersions() {
    return Stream.of(System.getProperty("iceberg.versions").split(",", -1));
  }

  @ParameterizedTest(name = "iceberg-flink-runtime-2.1 {0}")
  @MethodSource("icebergVersions")
  void bothSinksSurviveALostResponseWithOnlyTheShadedRuntime(String version, @TempDir Path dir)
      throws IOException, InterruptedException {
    Path log = dir.resolve("output");
    Process run =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx1g",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + dir,
                "-cp",
                classPath(version),
                PackagedRun.class.getName(),
                dir.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      run.waitFor(3 * Await.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    } finally {
      run.destroyForcibly().waitFor();
    }

    assertThat(Files.readString(log))
        .containsPattern("lineage-flink-sink-[^/]*\\.jar")
        .contains(
            "iceberg " + version,
            "LINEAGE V2_APPEND rows=200",
            "LINEAGE V3_UPSERT rows=75",
            "LINEAGE_DYNAMIC V2_APPEND rows=200",
            "LINEAGE_DYNAMIC V3_UPSERT rows=75");
    assertThat(run.exitValue()).isZero();
  }

  private static String classPath(String icebergVersion) throws IOException {
    List<String> entries = new ArrayList<>();
    Stream.of(Files.readString(PACKAGED.resolve("classpath")).split(File.pathSeparator, -1))
        .filter(jar -> ALLOWED.matcher(Path.of(jar).getFileName().toString()).matches())
        .forEach(entries::add);
    entries.add(
        PACKAGED.resolve("iceberg-flink-runtime-2.1-" + icebergVersion + ".jar").toString());
    entries.add(Path.of("target", "test-classes").toString());
    return String.join(File.pathSeparator, entries);
  }
}
