package io.lineagesink.examples.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * A catalog whose connection breaks during the first commit to one table. The commit lands, its
 * response is lost, and the job can no longer read the table to find out.
 */
final class LostResponse implements CatalogLoader {
  private static final long serialVersionUID = 1L;

  private final Map<String, String> properties;
  private final String table;
  private final Signal lost;

  LostResponse(RunDirectory warehouse, String table, Signal lost) {
    this.properties = warehouse.properties();
    this.table = table;
    this.lost = lost;
  }

  @Override
  public Catalog loadCatalog() {
    JdbcCatalog catalog =
        new JdbcCatalog() {
          @Override
          protected TableOperations newTableOps(TableIdentifier identifier) {
            TableOperations real = super.newTableOps(identifier);
            return identifier.name().equals(table) ? new Breaking(real, lost) : real;
          }
        };
    catalog.initialize(RunDirectory.CATALOG, properties);
    return catalog;
  }

  @Override
  public CatalogLoader clone() {
    return this;
  }

  private record Breaking(TableOperations real, Signal lost) implements TableOperations {
    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      connected().commit(base, metadata);
      lost.raise();
      throw new CommitStateUnknownException(new IOException("The demo dropped the response"));
    }

    @Override
    public TableMetadata current() {
      return connected().current();
    }

    @Override
    public TableMetadata refresh() {
      return connected().refresh();
    }

    @Override
    public FileIO io() {
      return real.io();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return real.metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
      return real.locationProvider();
    }

    private TableOperations connected() {
      if (lost.raised()) {
        throw new UncheckedIOException(new IOException("The demo broke the connection"));
      }
      return real;
    }
  }
}
