/**
 * Flink sinks for Apache Iceberg in which every row lands once: {@link io.lineagesink.LineageSink}
 * for one table, and {@link io.lineagesink.DynamicLineageSink} for many.
 */
package io.lineagesink;
