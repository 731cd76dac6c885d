package io.lineagesink.it.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import java.util.List;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;

/** From a job of the stock connector to ours. */
class SwitchIT extends SqlFixture {
  private static final String V2_SINK = "table.exec.iceberg.use-v2-sink";

  // The last step's state belongs to an operator without a uid. Flink derives its ID from all that
  // lies nearer to the source, which at this depth includes the sink of another insert.
  private static final String FIRST_OF_EACH_ID =
      firstOfEach("id", firstOfEach("id, data", firstOfEach("data", "SELECT * FROM feed")));

  @Test
  void checkpointOfTheV2SinkRestoresWithItsPendingCommit() {
    String checkpoint = pendingCheckpoint(catalogJob(STOCK).flink(V2_SINK, "true"));

    restoreAndCheck(catalogJob(OURS), checkpoint);
  }

  @Test
  void checkpointOfTheDynamicSinkRestoresWithItsPendingCommit() {
    String insert = "INSERT INTO router " + FIRST_OF_EACH_ID;
    String checkpoint = pendingCheckpoint(job(List.of(createRouter(STOCK)), insert));

    restoreAndCheck(job(List.of(createRouter(OURS)), insert), checkpoint);
  }

  @Test
  void savepointOfTheDefaultSinkRestoresOnlyWithoutThatSinksState() {
    String savepoint;
    try (Job job = catalogJob(STOCK).start()) {
      feed.add("db.t", 100);
      savepoint = job.stopWithSavepoint();
    }
    Tables.assertHolds(table, feed.appended("db.t"));

    assertThat(failureToRestore(catalogJob(OURS), savepoint))
        .contains("Cannot map checkpoint/savepoint state");
    restoreAndCheck(
        catalogJob(OURS).flink("execution.state-recovery.ignore-unclaimed-state", "true"),
        savepoint);
  }

  private JobSpec catalogJob(String type) {
    return job(
        List.of(createCatalog(type), "CREATE TABLE IF NOT EXISTS lake.db.copy LIKE lake.db.t"),
        "INSERT INTO lake.db.copy SELECT * FROM feed",
        "INSERT INTO lake.db.t " + FIRST_OF_EACH_ID);
  }

  private static String firstOfEach(String key, String query) {
    return """
    SELECT id, data FROM (
      SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY PROCTIME()) AS n FROM (%s))
    WHERE n = 1
    """
        .formatted(key, query);
  }

  private String pendingCheckpoint(JobSpec stock) {
    try (Job job = stock.start()) {
      feed.add("db.t", 100);
      String checkpoint = job.checkpointUnnotified();
      assertThat(Tables.recordCount(table)).isZero();
      return checkpoint;
    }
  }

  private void restoreAndCheck(JobSpec ours, String state) {
    List<TableRow> expected;
    try (Job job = ours.restore(state)) {
      feed.add("db.t", 100);
      expected = feed.appended("db.t");
      feed.addKeys("db.t", "main", 0, 100);
      job.stopWithSavepoint();
    }
    Tables.assertHolds(table, expected);
    assertThat(lineages(table)).hasSize(1);
  }

  private static String failureToRestore(JobSpec spec, String state) {
    try (Job job = spec.restore(state)) {
      return job.awaitFailure();
    } catch (IllegalStateException e) {
      return ExceptionUtils.stringifyException(e);
    }
  }
}
