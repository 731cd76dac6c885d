package io.lineagesink.it.rows;

import io.lineagesink.testkit.LocalFileIO;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * Gives each loaded table credentials for writing data files, which last until a test ends them.
 */
public final class VendingCatalog extends JdbcCatalog {
  private static final Map<String, Vault> VAULTS = new ConcurrentHashMap<>();

  private record Vault(AtomicInteger valid, AtomicInteger refusals) {}

  static Warehouse in(Path directory) {
    try (Warehouse plain = Warehouse.sqlite(directory)) {
      return new Warehouse(VendingCatalog.class.getName(), plain.properties());
    }
  }

  static void expire(Table table) {
    vault(table.location()).valid().incrementAndGet();
  }

  static int refusals(Table table) {
    return vault(table.location()).refusals().get();
  }

  private static Vault vault(String location) {
    return VAULTS.computeIfAbsent(
        location, unused -> new Vault(new AtomicInteger(), new AtomicInteger()));
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    String location = defaultWarehouseLocation(table);
    return new Operations(
        super.newTableOps(table), new Vended(location, vault(location).valid().get()));
  }

  private record Vended(String table, int token) implements FileIO {
    @Override
    public OutputFile newOutputFile(String path) {
      if (path.contains("/data/") && token != vault(table).valid().get()) {
        vault(table).refusals().incrementAndGet();
        throw new UncheckedIOException(new IOException("The token has expired"));
      }
      return new LocalFileIO().newOutputFile(path);
    }

    @Override
    public InputFile newInputFile(String path) {
      return new LocalFileIO().newInputFile(path);
    }

    @Override
    public void deleteFile(String path) {
      new LocalFileIO().deleteFile(path);
    }
  }

  private record Operations(TableOperations real, FileIO io) implements TableOperations {
    @Override
    public TableMetadata current() {
      return real.current();
    }

    @Override
    public TableMetadata refresh() {
      return real.refresh();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      real.commit(base, metadata);
    }

    @Override
    public String metadataFileLocation(String name) {
      return real.metadataFileLocation(name);
    }

    @Override
    public LocationProvider locationProvider() {
      return real.locationProvider();
    }
  }
}
