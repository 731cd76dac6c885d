package io.lineagesink.internal.table;

import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** One version of a table's metadata, with the table through which a commit on it must go. */
record TableView(Table table, TableOperations operations, TableMetadata metadata) {}
