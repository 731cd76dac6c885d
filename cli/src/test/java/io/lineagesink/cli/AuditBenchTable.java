package io.lineagesink.cli;

import io.lineagesink.cli.internal.writers.Snapshots;
import io.lineagesink.internal.lineage.Summary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Grows the table that src-it/bench/audit.sh audits: commits as a sink makes them, of empty files
 * with statistics for ten columns. Every hundredth commit is made twice.
 */
final class AuditBenchTable {
  private static final int FILES_PER_COMMIT = 2500;
  private static final int COLUMNS = 10;

  private AuditBenchTable() {}

  /** Takes the warehouse of a Hadoop catalog, and the number of files that db.t is to reach. */
  public static void main(String[] args) throws IOException {
    try (HadoopCatalog catalog = new HadoopCatalog(new Configuration(), args[0])) {
      TableIdentifier name = TableIdentifier.of("db", "t");
      Schema schema =
          new Schema(
              IntStream.rangeClosed(1, COLUMNS)
                  .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                  .toList());
      Table table =
          catalog.tableExists(name) ? catalog.loadTable(name) : catalog.createTable(name, schema);
      long done =
          table.currentSnapshot() == null
              ? 0
              : Snapshots.count(table.currentSnapshot(), Summary.CHECKPOINT_ID);
      for (long commit = done + 1; commit * FILES_PER_COMMIT <= Long.parseLong(args[1]); commit++) {
        List<DataFile> files = files(table, commit);
        for (int times = commit % 100 == 50 ? 2 : 1; times > 0; times--) {
          AppendFiles append = table.newAppend().set(Summary.CHECKPOINT_ID, Long.toString(commit));
          files.forEach(append::appendFile);
          append.commit();
        }
      }
    }
  }

  private static List<DataFile> files(Table table, long commit) throws IOException {
    Random random = new Random(commit);
    Path dir = Files.createDirectories(Path.of(table.location(), "data", "checkpoint=" + commit));
    List<DataFile> files = new ArrayList<>();
    for (int i = 0; i < FILES_PER_COMMIT; i++) {
      UUID id = new UUID(random.nextLong(), random.nextLong());
      Path path = Files.createFile(dir.resolve("%05d-0-%s-00001.parquet".formatted(i, id)));
      Map<Integer, Long> counts = new HashMap<>();
      Map<Integer, ByteBuffer> bounds = new HashMap<>();
      for (int column = 1; column <= COLUMNS; column++) {
        counts.put(column, random.nextLong(1000));
        bounds.put(
            column, Conversions.toByteBuffer(Types.LongType.get(), random.nextLong(1_000_000)));
      }
      files.add(
          DataFiles.builder(table.spec())
              .withPath(path.toString())
              .withFileSizeInBytes(0)
              .withMetrics(new Metrics(1000L, counts, counts, counts, null, bounds, bounds))
              .build());
    }
    return files;
  }
}
