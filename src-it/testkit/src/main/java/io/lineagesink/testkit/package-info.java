/**
 * Runs a sink on a MiniCluster against a catalog that fails on demand, and reads the tables back.
 *
 * <pre>{@code
 * try (Warehouse warehouse = Warehouse.sqlite(dir)) {
 *   Feed feed = new Feed();
 *   Table table = warehouse.createTable("db.t");
 *   JobSpec spec = new JobSpec(SinkKind.LINEAGE, warehouse, feed, dir).table("db.t");
 *   String checkpoint;
 *   try (Job job = spec.start()) {
 *     Fault lost = warehouse.faults().inject(Fault.lostResponse().thenDown());
 *     feed.add("db.t", 100);
 *     checkpoint = job.checkpoint();
 *     lost.awaitFired();
 *   }
 *   warehouse.faults().heal();
 *   try (Job job = spec.parallelism(3).restore(checkpoint)) {
 *     feed.add("db.t", 100);
 *     job.stopWithSavepoint();
 *   }
 *   Tables.assertHolds(table, feed.appended("db.t"));
 * }
 * }</pre>
 *
 * <p>Faults and feeds are shared through static registries, so they reach only a cluster in the
 * same JVM. No call has an Avro, Parquet or Jackson type, so Iceberg may be shaded or not.
 */
package io.lineagesink.testkit;
