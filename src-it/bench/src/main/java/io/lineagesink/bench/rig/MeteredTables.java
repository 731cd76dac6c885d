package io.lineagesink.bench.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.io.CloseableIterable;

/** The tables of one workload, in a catalog and a directory of their own. */
public final class MeteredTables implements AutoCloseable {
  private final Path root;
  private final Workload workload;
  private final MeteredCatalog.Loader loader;
  private final Catalog direct;

  MeteredTables(Path root, Workload workload) {
    this.root = root;
    this.workload = workload;
    this.loader =
        new MeteredCatalog.Loader(
            workload.catalog(),
            Handle.of(Metastore.class, new Metastore(root)),
            Handle.of(Meter.class, new Meter()),
            Handle.of(Meter.class, new Meter()));
    this.direct = loader.direct();
    IntStream.range(0, workload.tables()).parallel().forEach(this::create);
  }

  // With a first snapshot, the dynamic sink's subtasks do not race to create the main branch.
  private void create(int table) {
    direct
        .createTable(
            Workload.name(table), workload.shape().schema(), workload.spec(), workload.properties())
        .newFastAppend()
        .commit();
  }

  /** {@return what counts and delays the job's requests} */
  public Meter meter() {
    return loader.meter().get();
  }

  /** {@return a table, whose requests are neither counted nor delayed} */
  public Table table(int table) {
    return direct.loadTable(Workload.name(table));
  }

  /** {@return a table, whose requests pass the {@link #meter}} */
  public Table meteredTable(int table) {
    return loader.loadCatalog().loadTable(Workload.name(table));
  }

  /** {@return how the path of every request about a table starts} */
  public String pathOf(int table) {
    return metastore().directory(Workload.name(table));
  }

  /** {@return the wall-clock time at which the last of the tables from {@code first} got rows} */
  public long lastCommitMillis(int first) {
    return IntStream.range(first, workload.tables())
        .mapToLong(table -> metastore().grewAtMillis(Workload.name(table)))
        .max()
        .orElseThrow();
  }

  /** {@return the sum over all tables of a count in the newest snapshot's summary} */
  public long lastAdded(String key) {
    return IntStream.range(0, workload.tables())
        .mapToLong(t -> Long.parseLong(table(t).currentSnapshot().summary().getOrDefault(key, "0")))
        .sum();
  }

  Workload workload() {
    return workload;
  }

  CatalogLoader catalogLoader() {
    return loader;
  }

  Metastore metastore() {
    return loader.metastore().get();
  }

  /** Reads every table, and fails unless each ID below {@code rows} is there once, in its table. */
  void checkRows(long rows) {
    long found =
        IntStream.range(0, workload.tables())
            .parallel()
            .mapToLong(t -> distinctRows(t, rows))
            .sum();
    if (found != rows) {
      throw new IllegalStateException("The tables hold " + found + " of " + rows + " rows");
    }
  }

  private long distinctRows(int table, long rows) {
    BitSet seen = new BitSet();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table(table)).select("id").reuseContainers().build()) {
      for (Record record : records) {
        int id = Math.toIntExact(record.get(0, Long.class));
        if (id >= rows || seen.get(id) || workload.tableOf(id) != table) {
          throw new IllegalStateException(
              "Row " + id + " is repeated or misplaced in " + Workload.name(table));
        }
        seen.set(id);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return seen.cardinality();
  }

  @Override
  public void close() throws IOException {
    loader.metastore().release();
    loader.meter().release();
    loader.unmeasured().release();
    FileUtils.deleteDirectory(root.toFile());
  }
}
