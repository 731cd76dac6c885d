package io.lineagesink.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every failure test rests on these checks, so each must be able to fail. */
class TablesTest {
  private static final TableRow ONE = new TableRow(1, "one");
  private static final TableRow TWO = new TableRow(2, "two");

  private Warehouse warehouse;
  private Table table;
  private DataFile file;

  @BeforeEach
  void createTableWithOneRow(@TempDir Path dir) {
    warehouse = Warehouse.sqlite(dir);
    table = warehouse.createTable("db.t");
    Maintenance.append(table, List.of(ONE));
    file = Tables.plan(table, table.currentSnapshot()).get(0).file();
    Tables.assertHolds(table, List.of(ONE));
  }

  @AfterEach
  void closeWarehouse() {
    warehouse.close();
  }

  @Test
  void findsALostRow() {
    assertThatThrownBy(() -> Tables.assertHolds(table, List.of(ONE, TWO)))
        .hasMessageContaining("lacks 1 [2=two]");
  }

  @Test
  void findsARepeatedRow() {
    Maintenance.append(table, List.of(ONE));

    assertThatThrownBy(() -> Tables.assertHolds(table, List.of(ONE)))
        .hasMessageContaining("1 rows too many [1=one]");
  }

  @Test
  void findsAFileThatIsListedTwice() {
    table.newAppend().appendFile(file).commit();

    assertThatThrownBy(() -> Tables.assertSound(table)).hasMessageContaining("lists a file twice");
  }

  @Test
  void findsAMissingDataFileOfAnOlderSnapshot() {
    Maintenance.compact(table);
    table.io().deleteFile(file.location());

    assertThatThrownBy(() -> Tables.assertSound(table)).hasMessageContaining(file.location());
  }

  @Test
  void findsAMissingManifestListOfAnOlderSnapshot() {
    String manifestList = table.currentSnapshot().manifestListLocation();
    Maintenance.append(table, List.of(TWO));
    table.io().deleteFile(manifestList);

    assertThatThrownBy(() -> Tables.assertSound(warehouse.table("db.t")))
        .hasMessageContaining("is unreadable");
  }
}
