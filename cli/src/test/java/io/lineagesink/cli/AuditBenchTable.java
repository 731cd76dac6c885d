package io.lineagesink.cli;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.output.Terminal;
import io.lineagesink.cli.internal.writers.Snapshots;
import io.lineagesink.internal.protocol.Summary;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Grows the table that src-it/bench/audit.sh audits: each commit adds one manifest, of empty files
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
      List<Long> commits =
          LongStream.rangeClosed(done + 1, Long.parseLong(args[1]) / FILES_PER_COMMIT)
              .boxed()
              .toList();
      Map<Long, List<ManifestFile>> manifests = new ConcurrentHashMap<>();
      Terminal quiet =
          new Terminal(
              new PrintWriter(new StringWriter()), new PrintWriter(new StringWriter()), false);
      try (Workers workers = new Workers(8, quiet.progress())) {
        workers.forEach("Writing", commits, commit -> manifests.put(commit, write(table, commit)));
      }
      Transaction transaction = table.newTransaction();
      for (long commit : commits) {
        for (ManifestFile manifest : manifests.get(commit)) {
          transaction
              .newFastAppend()
              .appendManifest(manifest)
              .set(Summary.CHECKPOINT_ID, Long.toString(commit))
              .commit();
        }
      }
      transaction.commitTransaction();
    }
  }

  /** One manifest for each time that the commit is made. */
  private static List<ManifestFile> write(Table table, long commit) {
    List<ManifestFile> manifests = new ArrayList<>();
    try {
      List<DataFile> files = files(table, commit);
      for (int times = commit % 100 == 50 ? 2 : 1; times > 0; times--) {
        String path = table.location() + "/metadata/" + UUID.randomUUID() + "-m0.avro";
        ManifestWriter<DataFile> writer =
            ManifestFiles.write(2, table.spec(), table.io().newOutputFile(path), null);
        try (writer) {
          writer.addAll(files);
        }
        manifests.add(writer.toManifestFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return manifests;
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
