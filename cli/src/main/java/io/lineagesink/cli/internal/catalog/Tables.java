package io.lineagesink.cli.internal.catalog;

import io.lineagesink.cli.internal.output.ToolException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalog;

/** An open catalog. Nothing is cached: every load reads the table afresh. */
public final class Tables implements AutoCloseable {
  private final Catalog catalog;

  private Tables(Catalog catalog) {
    this.catalog = catalog;
  }

  public static Tables open(Map<String, String> properties) {
    Map<String, String> rest = new HashMap<>(properties);
    String name = Objects.requireNonNullElse(rest.remove(CatalogConfig.NAME), "default");
    try {
      return new Tables(CatalogUtil.buildIcebergCatalog(name, rest, new Configuration()));
    } catch (RuntimeException | LinkageError e) {
      if (String.valueOf(e.getMessage()).startsWith("Cannot initialize Catalog implementation")) {
        throw new ToolException(
            "This kind of catalog is not in the jar (docs/cli.md shows how to add jars)", e);
      }
      throw new ToolException("Cannot open the catalog", e);
    }
  }

  /** Reads a dotted name. */
  public static TableIdentifier identifier(String name) {
    String[] levels = name.split("\\.", -1);
    if (Arrays.stream(levels).anyMatch(level -> level.isEmpty() || level.indexOf('\0') >= 0)) {
      throw new ToolException("Invalid name: '" + name + "' (must be like db.table)");
    }
    return TableIdentifier.of(levels);
  }

  /** Takes the catalog's name off the front of a table's, where a refusal may have put it. */
  public TableIdentifier resolve(TableIdentifier name) {
    String[] levels = name.namespace().levels();
    if (levels.length < 2 || !levels[0].equals(catalog.name()) || catalog.tableExists(name)) {
      return name;
    }
    TableIdentifier rest =
        TableIdentifier.of(Namespace.of(Arrays.copyOfRange(levels, 1, levels.length)), name.name());
    return catalog.tableExists(rest) ? rest : name;
  }

  /** The table, or null if the catalog has none of that name. */
  @Nullable
  public Branch find(TableIdentifier name, String branch) {
    Table table;
    try {
      table = catalog.loadTable(name);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return null;
    } catch (RuntimeException e) {
      throw new ToolException("Cannot load " + name, e);
    }
    if (!(table instanceof BaseTable base)) {
      throw new ToolException(name + " is a metadata table: name the table itself");
    }
    TableMetadata metadata = base.operations().current();
    SnapshotRef ref = metadata.ref(branch);
    if (ref != null && ref.isTag()) {
      throw new ToolException("Invalid --branch: " + branch + " (it is a tag of " + name + ")");
    }
    return new Branch(name, branch, base.operations(), metadata);
  }

  public Branch load(TableIdentifier name, String branch) {
    Branch found = find(name, branch);
    if (found == null) {
      throw new ToolException("No table " + name + where(name));
    }
    return found;
  }

  /** The tables of the namespace with this name, in order. */
  public List<TableIdentifier> list(TableIdentifier name) {
    String[] levels =
        Stream.concat(Arrays.stream(name.namespace().levels()), Stream.of(name.name()))
            .toArray(String[]::new);
    try {
      return catalog.listTables(Namespace.of(levels)).stream()
          .sorted(Comparator.comparing(TableIdentifier::toString))
          .toList();
    } catch (NoSuchNamespaceException e) {
      throw new ToolException("No table or namespace " + name + where(name));
    } catch (RuntimeException e) {
      throw new ToolException("Cannot list the tables of " + name, e);
    }
  }

  private String where(TableIdentifier name) {
    if (catalog instanceof JdbcCatalog) {
      return " in the JDBC catalog named " + catalog.name() + " (check --catalog name=...)";
    }
    return name.namespace().length() > 1
        ? " in this catalog (if " + name.namespace().level(0) + " is the catalog, leave it out)"
        : " in this catalog";
  }

  /** Whether a commit is checked only for what it changes, and not for the whole metadata. */
  public boolean checksOnlyChanges() {
    return catalog instanceof RESTCatalog;
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new ToolException("Cannot close the catalog", e);
      }
    }
  }
}
