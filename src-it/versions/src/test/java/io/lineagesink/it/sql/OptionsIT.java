package io.lineagesink.it.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import java.util.List;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsIT extends SqlFixture {
  private static final String TIMEOUT = "lineage.commit.timeout";

  /** Any other timeout than the one of 1 s would outlast the test. */
  @ParameterizedTest
  @CsvSource({"1 s,,", "1 h, 1 s,", "1 h, 1 h, 1 s"})
  void hintOutranksTableOptionWhichOutranksSet(String set, String tableOption, String hint) {
    TableEnvironment sql = batch();
    sql.getConfig().set(TIMEOUT, set);
    if (tableOption != null) {
      run(sql, "ALTER TABLE lake.db.t SET ('%s'='%s')".formatted(TIMEOUT, tableOption));
    }
    String hints = hint == null ? "" : "/*+ OPTIONS('%s'='%s') */".formatted(TIMEOUT, hint);
    warehouse.faults().inject(Fault.lostRequest().always());

    assertThatThrownBy(() -> run(sql, "INSERT INTO lake.db.t " + hints + " VALUES (1, 'a')"))
        .hasStackTraceContaining("CommitTimeoutException");
    assertThat(Tables.snapshots(table)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"lineage.commit.timeout, soon", "lineage.commit.timout, 1 min"})
  void badOptionIsRefusedBeforeTheJobStarts(String key, String value) {
    String insert = "INSERT INTO lake.db.t /*+ OPTIONS('%s'='%s') */ VALUES (1, 'a')";

    assertThatThrownBy(() -> batch().executeSql(insert.formatted(key, value)))
        .hasMessageContaining(key);
  }

  @Test
  void anotherToolsLineagePropertyIsLeftAlone() {
    table.updateProperties().set("lineage.upstream", "crm").commit();

    run(batch(), "INSERT INTO lake.db.t VALUES (1, 'a')");

    Tables.assertHolds(table, List.of(new TableRow(1, "a")));
  }

  @Test
  void ourOptionInTheCatalogIsRefused() {
    String ddl =
        createCatalog(OURS).replace("lake WITH (", "other WITH ('" + TIMEOUT + "'='1 s', ");

    assertThatThrownBy(() -> run(batch(), ddl))
        .hasStackTraceContaining("Invalid catalog option: " + TIMEOUT);
  }

  @Test
  void stockOptionsReachTheWriters() {
    run(
        batch(),
        "INSERT INTO lake.db.t /*+ OPTIONS('branch'='audit', 'write-format'='avro') */"
            + " VALUES (1, 'a')");

    Tables.assertHolds(table, "audit", List.of(new TableRow(1, "a")));
    assertThat(Tables.rows(table)).isEmpty();
    assertThat(dir.resolve("warehouse/db/t/data")).isDirectoryContaining("glob:**.avro");
  }

  /** The planner keeps only what leads to the sink, or what the sink adds as it is expanded. */
  @Test
  void maintenanceOptionsReachTheJobGraph() {
    String plan =
        streaming()
            .explainSql(
                "INSERT INTO lake.db.t /*+ OPTIONS('flink-maintenance.rewrite.enabled'='true') */"
                    + " VALUES (1, 'a')",
                ExplainDetail.JSON_EXECUTION_PLAN);

    assertThat(plan).contains("RDF Planner");
  }

  @Test
  void missingGeneratorIsNamed() {
    TableEnvironment sql = streaming();
    run(sql, createRouter(OURS).replace(RouteByData.class.getName(), "com.example.Missing"));

    assertThatThrownBy(() -> run(sql, "INSERT INTO router VALUES (1, 'a')"))
        .hasMessageContaining("com.example.Missing");
  }
}
