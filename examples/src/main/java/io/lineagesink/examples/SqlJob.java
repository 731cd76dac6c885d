package io.lineagesink.examples;

import org.apache.flink.table.api.TableEnvironment;

/**
 * Appends 1,000 orders to one table and keeps their count per customer in another, in Flink SQL:
 * {@code examples/run.sh SqlJob DIRECTORY}.
 */
public final class SqlJob {
  private SqlJob() {}

  public static void main(String[] args) throws Exception {
    TableEnvironment sql = TableEnvironment.create(Local.flink());
    sql.getConfig().set("execution.checkpointing.interval", "10 s");
    sql.getConfig().set("parallelism.default", "2");

    // With 'type' = 'iceberg', this would be a job of the stock sink.
    sql.executeSql(
        """
        CREATE CATALOG lake WITH (
          'type' = 'iceberg-lineage',
          'catalog-type' = 'hadoop',
          'warehouse' = '%s')
        """
            .formatted(Local.warehouse(args).replace("'", "''")));
    sql.executeSql("CREATE DATABASE IF NOT EXISTS lake.sales");
    sql.executeSql("CREATE TABLE IF NOT EXISTS lake.sales.orders (id BIGINT, customer STRING)");
    sql.executeSql(
        """
        CREATE TABLE IF NOT EXISTS lake.sales.order_counts (
          customer STRING,
          orders BIGINT,
          PRIMARY KEY (customer) NOT ENFORCED)
        WITH ('write.upsert.enabled' = 'true')
        """);
    sql.executeSql(
        """
        CREATE TEMPORARY TABLE new_orders (
          id BIGINT,
          customer AS 'customer-' || CAST(MOD(id, 10) AS STRING))
        WITH (
          'connector' = 'datagen',
          'fields.id.kind' = 'sequence',
          'fields.id.start' = '1',
          'fields.id.end' = '1000')
        """);

    sql.executeSql(
            """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO lake.sales.orders /*+ OPTIONS('lineage.commit.timeout' = '2 min') */
                SELECT id, customer FROM new_orders;
              INSERT INTO lake.sales.order_counts
                SELECT customer, COUNT(*) FROM new_orders GROUP BY customer;
            END
            """)
        .await();
  }
}
