package io.lineagesink.bench.rig;

import io.lineagesink.bench.rig.Request.Kind;
import java.util.function.Consumer;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** A REST client without HTTP: it calls the handlers of Iceberg's reference server directly. */
final class RestOperations implements TableOperations {
  private final Catalog server;
  private final TableIdentifier table;
  private final FileIO io;
  private final Consumer<Kind> request;
  private TableMetadata current;

  RestOperations(Catalog server, TableIdentifier table, FileIO io, Consumer<Kind> request) {
    this.server = server;
    this.table = table;
    this.io = io;
    this.request = request;
    this.current = load(server, table, request);
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return keepIfNew(load(server, table, request));
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    request.accept(Kind.COMMIT);
    UpdateTableRequest update =
        new UpdateTableRequest(
            UpdateRequirements.forUpdateTable(base, metadata.changes()), metadata.changes());
    keepIfNew(CatalogHandlers.updateTable(server, table, update).tableMetadata());
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return current.location() + "/metadata/" + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }

  // Iceberg's client keeps unchanged metadata too, and with it the manifest lists it has read.
  private TableMetadata keepIfNew(TableMetadata answer) {
    if (!answer.metadataFileLocation().equals(current.metadataFileLocation())) {
      current = answer;
    }
    return current;
  }

  private static TableMetadata load(Catalog server, TableIdentifier table, Consumer<Kind> request) {
    request.accept(Kind.LOAD);
    return CatalogHandlers.loadTable(server, table, SnapshotMode.ALL).tableMetadata();
  }
}
