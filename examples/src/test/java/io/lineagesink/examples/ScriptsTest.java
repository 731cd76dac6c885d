package io.lineagesink.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts in a checkout of their own, with stand-ins for Maven and Java. */
class ScriptsTest {
  @TempDir Path directory;
  private Path checkout;

  @BeforeEach
  void makeCheckout() throws IOException {
    directory = directory.toRealPath();
    checkout = directory.resolve("my checkout");
    for (String module : List.of("flink-sink", "examples")) {
      write(checkout.resolve(module + "/src/main/A.java"), "");
      write(checkout.resolve(module + "/pom.xml"), "");
    }
    write(checkout.resolve("pom.xml"), "");
    for (String script : List.of("demo.sh", "run.sh")) {
      write(checkout.resolve("examples/" + script), Files.readString(Path.of(script)));
    }
    write(directory.resolve("bin/java"), "#!/bin/sh\npwd -P; printf '%s\\n' \"$@\"; exit 1");
    write(
        directory.resolve("bin/mvn"),
        """
        #!/bin/sh
        echo built >>../builds
        mkdir -p flink-sink/target/classes examples/target/classes
        touch '../a b.jar'
        printf %s "$PWD/../a b.jar" >examples/target/classpath.txt
        """);
  }

  @Test
  void argumentsDirectoryAndStatusPassThroughALink() throws Exception {
    Files.createSymbolicLink(directory.resolve("link"), Path.of("my checkout/examples/demo.sh"));

    Run run = run("./link", "--input", "a b/*.jsonl", "--route-by", "");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out())
        .startsWith(directory.toString())
        .endsWith("io.lineagesink.examples.demo.Demo", "--input", "a b/*.jsonl", "--route-by", "");
  }

  @Test
  void buildsOnlyWhenNeeded() throws Exception {
    assertThat(buildsAfterAnotherRun()).isEqualTo(1);
    assertThat(buildsAfterAnotherRun()).isEqualTo(1);

    Files.delete(directory.resolve("a b.jar"));
    assertThat(buildsAfterAnotherRun()).isEqualTo(2);

    Files.delete(checkout.resolve("flink-sink/target/classes"));
    assertThat(buildsAfterAnotherRun()).isEqualTo(3);

    Files.setLastModifiedTime(
        checkout.resolve("flink-sink/src/main/A.java"),
        FileTime.from(Instant.now().plusSeconds(3_600)));
    assertThat(buildsAfterAnotherRun()).isEqualTo(4);
  }

  @Test
  void failedBuildIsShownAndIsNoVerdict() throws Exception {
    write(directory.resolve("bin/mvn"), "#!/bin/sh\necho 'no compiler'; exit 1");

    Run run = run("my checkout/examples/demo.sh");

    assertThat(run.status()).isEqualTo(3);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("no compiler", "The build failed");
  }

  private int buildsAfterAnotherRun() throws Exception {
    assertThat(run("my checkout/examples/demo.sh").lineFromEnd(1)).endsWith("demo.Demo");
    return Files.readAllLines(directory.resolve("builds")).size();
  }

  private Run run(String... command) throws Exception {
    String path = directory.resolve("bin") + ":" + System.getenv("PATH");
    return Run.of(directory, Map.of("PATH", path, "JAVA_HOME", directory.toString()), command);
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
  }
}
