package io.lineagesink.it.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** DDL on a table that has a receipt. */
class DdlIT extends SqlFixture {
  private static final String RECEIPT = "lineage.receipt.";

  private TableEnvironment sql;
  private Map<String, String> receipts;

  @BeforeEach
  void insert() {
    sql = batch();
    run(sql, "INSERT INTO lake.db.t VALUES (1, 'a')");
    receipts = properties(table, RECEIPT);
    assertThat(receipts).hasSize(1);
  }

  @Test
  @Tag(EVERY_VERSION)
  void alterTableKeepsReceiptsAndNeverShowsThem() throws Exception {
    run(
        sql,
        "ALTER TABLE lake.db.t SET ('lineage.commit.timeout'='9 min', 'x'='1', 'y'='2')",
        "ALTER TABLE lake.db.t RESET ('x')",
        "ALTER TABLE lake.db.t ADD note STRING",
        "ALTER TABLE lake.db.t RENAME note TO remark");

    assertThat(properties(table, RECEIPT)).isEqualTo(receipts);
    assertThat(table.properties()).containsEntry("y", "2").doesNotContainKeys("x", "connector");
    assertThat(table.schema().findField("remark")).isNotNull();
    assertThat(select(sql, "SHOW CREATE TABLE lake.db.t").get(0))
        .contains("lineage.commit.timeout")
        .doesNotContain(RECEIPT);
  }

  @Test
  void receiptCannotBeAltered() {
    String key = receipts.keySet().iterator().next();

    for (String change : List.of("SET ('%s'='x')", "RESET ('%s')")) {
      assertThatThrownBy(() -> run(sql, "ALTER TABLE lake.db.t " + change.replace("%s", key)))
          .hasStackTraceContaining("Cannot alter " + key + ": it is a receipt");
    }
    assertThat(properties(table, RECEIPT)).isEqualTo(receipts);
  }

  @Test
  void replacingAllOptionsThroughTheCatalogKeepsReceipts() throws Exception {
    run(sql, "ALTER TABLE lake.db.t SET ('x'='1')");
    Catalog catalog = sql.getCatalog("lake").orElseThrow();
    ObjectPath path = new ObjectPath("db", "t");
    CatalogTable before = (CatalogTable) catalog.getTable(path);
    Map<String, String> options = new HashMap<>(before.getOptions());
    options.put("y", options.remove("x"));
    options.put(receipts.keySet().iterator().next(), "stale");

    catalog.alterTable(path, before.copy(options), false);

    assertThat(properties(table, RECEIPT)).isEqualTo(receipts);
    assertThat(table.properties()).containsEntry("y", "1").doesNotContainKeys("x", "connector");
    catalog.alterTable(new ObjectPath("db", "none"), before, true);
    assertThatThrownBy(() -> catalog.alterTable(new ObjectPath("db", "none"), before, false))
        .isInstanceOf(TableNotExistException.class);
  }

  @Test
  @Tag(EVERY_VERSION)
  void likeCopiesSettingsButNoReceipts() {
    table.updateProperties().set("lineage.rewind.main", "v=1;to=1;from=2").commit();
    run(
        sql,
        "ALTER TABLE lake.db.t SET ('lineage.commit.timeout'='9 min')",
        "CREATE TABLE lake.db.twin WITH ('lineage.receipt.0'='pasted') LIKE lake.db.t");

    assertThat(properties(warehouse.table("db.twin"), "lineage."))
        .isEqualTo(Map.of("lineage.commit.timeout", "9 min"));
  }

  @Test
  void likeInAnotherCatalogStillWritesThroughUs() {
    run(sql, "CREATE TABLE c LIKE lake.db.t", "INSERT INTO c VALUES (2, 'b')");

    Tables.assertHolds(table, List.of(new TableRow(1, "a"), new TableRow(2, "b")));
    assertThat(lineages(table)).hasSize(2);
  }

  @Test
  void otherDdlGoesToTheStockCatalog() throws Exception {
    run(sql, "USE CATALOG lake", "CREATE DATABASE d", "CREATE TABLE d.a (id INT)", "USE d");
    run(sql, "ALTER TABLE a RENAME TO b", "CREATE TABLE c (id INT)", "DROP TABLE c");

    assertThat(select(sql, "SHOW TABLES")).containsExactly("b");
    assertThat(select(sql, "SELECT operation FROM db.`t$snapshots`")).containsExactly("append");
    assertThatThrownBy(() -> run(sql, "CREATE TABLE e (id INT) WITH ('connector'='" + OURS + "')"))
        .hasStackTraceContaining("in a non-iceberg catalog");
  }
}
