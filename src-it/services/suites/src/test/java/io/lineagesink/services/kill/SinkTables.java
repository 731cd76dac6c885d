package io.lineagesink.services.kill;

import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.rest.RESTCatalog;

/** The job's tables, as a maintenance service and a reader see them. */
final class SinkTables implements AutoCloseable {
  static final List<String> TABLES = List.of("db.events", "db.even", "db.odd");

  /** The job creates it. PyIceberg cannot read its equality deletes. */
  static final String LATEST = "db.latest";

  private final Warehouse warehouse;
  private final Set<String> deadFiles = new HashSet<>();

  SinkTables(Map<String, String> properties) {
    warehouse = new Warehouse(RESTCatalog.class.getName(), properties);
    for (String name : TABLES) {
      warehouse.createTable(
          name,
          PartitionSpec.unpartitioned(),
          Map.of(
              "commit.retry.num-retries", "20",
              "commit.retry.max-wait-ms", "500",
              "write.metadata.previous-versions-max", "5"));
    }
  }

  /** Whether every table has a row whose ID is at least this one. */
  boolean allReach(long id) throws IOException {
    for (String name : TABLES) {
      try (CloseableIterable<FileScanTask> tasks =
          warehouse
              .table(name)
              .newScan()
              .filter(Expressions.greaterThanOrEqual("id", id))
              .planFiles()) {
        if (!tasks.iterator().hasNext()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Rewrites each table into one file. */
  void compact(Step.Upkeep upkeep) throws IOException {
    for (String name : TABLES) {
      Table table = warehouse.table(name);
      long readAt = table.currentSnapshot().snapshotId();
      RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(readAt);
      OutputFile output =
          table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet");
      DataWriter<Record> writer =
          FormatModelRegistry.<Record, Object>dataWriteBuilder(
                  FileFormat.PARQUET, Record.class, EncryptedFiles.plainAsEncryptedOutput(output))
              .schema(table.schema())
              .spec(table.spec())
              .build();
      try (writer) {
        for (DataFile file : files(table)) {
          read(table, file).forEach(writer::write);
          rewrite.deleteFile(file);
        }
      }
      rewrite.addFile(writer.toDataFile()).commit();
      if (upkeep == Step.Upkeep.COMPACT_AND_EXPIRE) {
        table.expireSnapshots().expireOlderThan(table.currentSnapshot().timestampMillis()).commit();
      }
    }
  }

  /** The table's rows, as lines of "id,data". */
  List<String> lines(String name) throws IOException {
    Table table = warehouse.table(name);
    List<String> lines = new ArrayList<>();
    for (DataFile file : files(table)) {
      read(table, file).forEach(row -> lines.add(row.get(0) + "," + row.get(1)));
    }
    return lines;
  }

  /** The rows of the upsert table, as lines of "id,data", from whichever column holds the data. */
  List<String> latestLines() throws IOException {
    Table table = warehouse.table(LATEST);
    List<String> lines = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        long id = (Long) row.getField("id");
        lines.add(id + "," + row.getField("data" + id / 30 % 40));
      }
    }
    return lines;
  }

  /** How many files a table ever named although they did not exist. Compaction drops them. */
  int deadFiles() {
    return deadFiles.size();
  }

  /** Whether an ordinary reader, which fails on a file that does not exist, can read all tables. */
  boolean isReadable() throws IOException {
    for (String name : TABLES) {
      if (files(warehouse.table(name)).stream()
          .anyMatch(file -> deadFiles.contains(file.location()))) {
        return false;
      }
    }
    return true;
  }

  private List<Record> read(Table table, DataFile file) throws IOException {
    List<Record> rows = new ArrayList<>();
    InputFile input = table.io().newInputFile(file.location());
    if (!input.exists()) {
      deadFiles.add(file.location());
      return rows;
    }
    try (CloseableIterable<Record> records =
        FormatModelRegistry.<Record, Object>readBuilder(FileFormat.PARQUET, Record.class, input)
            .project(table.schema())
            .build()) {
      records.forEach(rows::add);
    }
    return rows;
  }

  private static List<DataFile> files(Table table) throws IOException {
    List<DataFile> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      tasks.forEach(task -> files.add(task.file()));
    }
    return files;
  }

  @Override
  public void close() {
    warehouse.close();
  }
}
