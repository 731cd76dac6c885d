package io.lineagesink.testkit;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Wraps any catalog, and fails as its {@link Faults} say. Load it by name, through {@code
 * CatalogLoader.custom} or {@code catalog-impl}; all other properties go to the wrapped catalog.
 *
 * <p>Faults apply to tables from {@link #loadTable}, not to the one that a builder returns.
 */
public final class FaultCatalog implements Catalog, SupportsNamespaces, Configurable, Closeable {
  /** The class name of the catalog to wrap. */
  public static final String DELEGATE = "fault.delegate";

  /** The name to give to {@link Faults#named}. */
  public static final String ID = "fault.id";

  private final Map<String, String> properties = new HashMap<>();
  private String name = "";
  private Configuration conf = new Configuration(false);
  private @Nullable Catalog delegate;

  @Override
  public void initialize(String catalogName, Map<String, String> catalogProperties) {
    name = catalogName;
    properties.putAll(catalogProperties);
    properties.remove(CatalogProperties.CATALOG_IMPL);
    delegate = connect();
  }

  @Override
  public Table loadTable(TableIdentifier id) {
    Faults faults = Faults.named(property(ID));
    faults.beforeRead(id.toString());
    Table table = delegate().loadTable(id);
    if (!(table instanceof BaseTable base)) {
      return table;
    }
    TableOperations operations =
        new FaultOperations(
            id.toString(), base.operations(), action -> withSecondClient(id, action), faults);
    return new BaseTable(operations, base.name(), base.reporter());
  }

  // A connection of its own, because a late commit outlives the job that sent it.
  private void withSecondClient(TableIdentifier id, Consumer<TableOperations> action) {
    Catalog second = connect();
    try {
      action.accept(((HasTableOperations) second.loadTable(id)).operations());
    } finally {
      closeCatalog(second);
    }
  }

  private Catalog connect() {
    return CatalogUtil.loadCatalog(property(DELEGATE), name, properties, conf);
  }

  private String property(String key) {
    return requireNonNull(properties.get(key), () -> "Missing catalog property " + key);
  }

  private Catalog delegate() {
    return requireNonNull(delegate, "The catalog is not initialized");
  }

  private SupportsNamespaces namespaces() {
    return (SupportsNamespaces) delegate();
  }

  static void closeCatalog(Catalog catalog) {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void close() {
    closeCatalog(delegate());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void setConf(Configuration configuration) {
    conf = configuration;
  }

  @Override
  public Configuration getConf() {
    return conf;
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return delegate().listTables(namespace);
  }

  @Override
  public TableBuilder buildTable(TableIdentifier id, Schema schema) {
    return delegate().buildTable(id, schema);
  }

  @Override
  public boolean dropTable(TableIdentifier id, boolean purge) {
    return delegate().dropTable(id, purge);
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    delegate().renameTable(from, to);
  }

  @Override
  public void invalidateTable(TableIdentifier id) {
    delegate().invalidateTable(id);
  }

  @Override
  public void createNamespace(Namespace namespace, Map<String, String> metadata) {
    namespaces().createNamespace(namespace, metadata);
  }

  @Override
  public List<Namespace> listNamespaces(Namespace namespace) {
    return namespaces().listNamespaces(namespace);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    return namespaces().loadNamespaceMetadata(namespace);
  }

  @Override
  public boolean dropNamespace(Namespace namespace) {
    return namespaces().dropNamespace(namespace);
  }

  @Override
  public boolean setProperties(Namespace namespace, Map<String, String> values) {
    return namespaces().setProperties(namespace, values);
  }

  @Override
  public boolean removeProperties(Namespace namespace, Set<String> keys) {
    return namespaces().removeProperties(namespace, keys);
  }
}
