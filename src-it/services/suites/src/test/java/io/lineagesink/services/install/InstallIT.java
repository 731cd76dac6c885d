package io.lineagesink.services.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Installs the library as the README says, and uses it from a project outside the checkout. */
@Tag("external")
class InstallIT {
  private static final String[] INSTALL = {
    "install", "-pl", "flink-sink", "-am", "-Dmaven.test.skip"
  };

  private static Workstation here;
  private static Workstation cloned;

  @BeforeAll
  static void install(@TempDir Path first, @TempDir Path second) throws Exception {
    here = new Workstation(first);
    here.maven(Build.checkout(), INSTALL);

    // The clone's origin holds the work tree as it is now, committed or not.
    cloned = new Workstation(second);
    String origin = "--git-dir=" + second.resolve("origin.git");
    cloned.run(second, "git", "init", "--bare", "origin.git");
    cloned.run(Build.checkout(), "git", origin, "--work-tree=.", "add", "--all");
    cloned.run(
        Build.checkout(),
        "git",
        origin,
        "--work-tree=.",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "--no-gpg-sign",
        "--message=Test");
    cloned.run(second, "git", "clone", "file://" + second.resolve("origin.git"), "clone");
    cloned.maven(second.resolve("clone"), INSTALL);
  }

  @Test
  void exampleRunsAfterInstallingHere() throws Exception {
    ReadmeProject.buildAndRun(here);
  }

  @Test
  void exampleRunsAfterInstallingAClone() throws Exception {
    ReadmeProject.buildAndRun(cloned);
  }

  @ParameterizedTest
  @ValueSource(strings = {".jar", "-sources.jar", "-javadoc.jar"})
  void buildIsReproducible(String suffix) throws IOException {
    assertThat(cloned.installed(suffix)).hasSameBinaryContentAs(here.installed(suffix));
  }

  @Test
  void jarsHoldOnlyTheLibraryItsSourcesAndItsJavadoc() throws IOException {
    assertThat(entries("-sources.jar")).contains("io/lineagesink/LineageSink.java");
    assertThat(entries("-javadoc.jar"))
        .contains("io/lineagesink/LineageSink.html")
        .noneMatch(name -> name.contains("/internal/"));
    assertThat(entries(".jar"))
        .contains("io/lineagesink/LineageSink.class")
        .allMatch(name -> name.matches("io/|io/lineagesink/.*|META-INF/.*"));
    try (JarFile jar = new JarFile(cloned.installed(".jar").toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
          .isEqualTo("io.lineagesink");
    }
  }

  @Test
  void flinkAndIcebergAreProvided() throws Exception {
    Path project = Files.createDirectory(cloned.home().resolve("bare"));
    String version = cloned.installed(".jar").getParent().getFileName().toString();
    String dependency =
        "<dependencies><dependency><groupId>io.lineagesink</groupId>"
            + "<artifactId>lineage-flink-sink</artifactId><version>%s</version>"
            + "</dependency></dependencies>";
    String classPath = cloned.build(project, dependency.formatted(version));
    assertThat(Stream.of(classPath.split(File.pathSeparator)).map(Path::of))
        .containsExactly(cloned.installed(".jar"));
  }

  private static List<String> entries(String suffix) throws IOException {
    try (JarFile jar = new JarFile(cloned.installed(suffix).toFile())) {
      return jar.stream().map(JarEntry::getName).toList();
    }
  }
}
