package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a catalog of its own. */
abstract class LakeCase {
  Lake lake;

  @BeforeEach
  void openLake(@TempDir Path dir) {
    lake = new Lake(dir);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  /** Asserts that the command refuses with this reason, and leaves the table as it is. */
  void assertRefuses(TestTable table, String command, String... reason) {
    String before = table.version();
    lake.run(command).exits(1).says("Refused: ").says(reason);
    assertThat(table.version()).isEqualTo(before);
  }
}
