/**
 * The {@code iceberg-lineage} catalog type and connector of Flink SQL. Inserts go through the
 * lineage sinks; reads and DDL go to Iceberg's own code. Flink finds the factories by itself, so
 * users import nothing from here.
 */
package io.lineagesink.sql;
