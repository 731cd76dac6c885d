package io.lineagesink.bench.rig;

import io.lineagesink.bench.rig.Request.Kind;
import java.util.List;
import java.util.concurrent.Semaphore;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.io.FileIO;

/** One client of a {@link Metastore}, whose every request passes a {@link Meter}. */
final class MeteredCatalog extends BaseMetastoreCatalog {
  /** Makes clients. What a REST server does for them passes the meter {@code unmeasured}. */
  record Loader(
      CatalogKind kind, Handle<Metastore> metastore, Handle<Meter> meter, Handle<Meter> unmeasured)
      implements CatalogLoader {
    @Override
    public Catalog loadCatalog() {
      return new MeteredCatalog(this);
    }

    @Override
    public CatalogLoader clone() {
      return this;
    }

    /** {@return a client whose requests are neither measured nor delayed} */
    Catalog direct() {
      return new Loader(CatalogKind.METASTORE, metastore, unmeasured, unmeasured).loadCatalog();
    }
  }

  private final Loader loader;
  private final Metastore metastore;
  private final FileIO io;
  private final Semaphore connections;

  private MeteredCatalog(Loader loader) {
    this.loader = loader;
    this.metastore = loader.metastore().get();
    this.io = new MeteredFileIO(loader.meter());
    this.connections =
        new Semaphore(loader.kind() == CatalogKind.TWO_CONNECTIONS ? 2 : Integer.MAX_VALUE, true);
  }

  @Override
  public String name() {
    return "bench";
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return loader.kind() == CatalogKind.REST
        ? new RestOperations(loader.direct(), table, io, kind -> request(kind, table))
        : new PointerOperations(table);
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return metastore.directory(table);
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    throw new UnsupportedOperationException("No sink lists tables");
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    throw new UnsupportedOperationException("No sink drops tables");
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("No sink renames tables");
  }

  private void request(Kind kind, TableIdentifier table) {
    connections.acquireUninterruptibly();
    try {
      loader.meter().get().serve(kind, metastore.directory(table), 0);
    } finally {
      connections.release();
    }
  }

  private final class PointerOperations extends BaseMetastoreTableOperations {
    private final TableIdentifier table;

    PointerOperations(TableIdentifier table) {
      this.table = table;
    }

    @Override
    protected void doRefresh() {
      request(Kind.LOAD, table);
      String location = metastore.location(table);
      if (location == null) {
        disableRefresh();
      } else {
        refreshFromMetadataLocation(location);
      }
    }

    @Override
    protected void doCommit(@Nullable TableMetadata base, TableMetadata metadata) {
      String location = writeNewMetadataIfRequired(base == null, metadata);
      request(Kind.COMMIT, table);
      metastore.swap(table, base == null ? null : base.metadataFileLocation(), location, metadata);
    }

    @Override
    protected String tableName() {
      return table.toString();
    }

    @Override
    public FileIO io() {
      return io;
    }
  }
}
