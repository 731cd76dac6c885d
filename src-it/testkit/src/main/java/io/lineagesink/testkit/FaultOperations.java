package io.lineagesink.testkit;

import java.net.SocketTimeoutException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** One table's operations, with the faults applied. */
final class FaultOperations implements TableOperations {
  /** Lends out operations on the same table that share no cache with the client's. */
  interface SecondClient {
    void use(Consumer<TableOperations> action);
  }

  private final String table;
  private final TableOperations real;
  private final SecondClient secondClient;
  private final Faults faults;

  FaultOperations(String table, TableOperations real, SecondClient secondClient, Faults faults) {
    this.table = table;
    this.real = real;
    this.secondClient = secondClient;
    this.faults = faults;
  }

  @Override
  public TableMetadata current() {
    return real.current();
  }

  @Override
  public TableMetadata refresh() {
    faults.beforeRead(table);
    TableMetadata latest = real.refresh();
    if (!faults.lags(table)) {
      return latest;
    }
    List<TableMetadata.MetadataLogEntry> earlier = latest.previousFiles();
    return TableMetadataParser.read(io(), earlier.get(earlier.size() - 1).file());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    faults.beforeCommit(table);
    Fault fault = addsData(base, next) ? faults.claim(table) : null;
    if (fault == null) {
      real.commit(base, next);
      return;
    }
    Fault.Kind kind = fault.kind();
    if (kind == Fault.Kind.LOST_RESPONSE || kind == Fault.Kind.FALSE_CONFLICT) {
      try {
        applyUnseen(base, next);
      } catch (RuntimeException e) {
        fault.unclaim();
        throw e;
      }
    } else if (kind == Fault.Kind.LATE_LANDING) {
      fault.hold(table, () -> wins(base, next));
    }
    faults.fire(fault, table);
    if (kind == Fault.Kind.FALSE_CONFLICT) {
      throw new CommitFailedException("Injected fault: false conflict on %s", table);
    }
    if (kind != Fault.Kind.FALSE_SUCCESS) {
      throw new CommitStateUnknownException(
          new SocketTimeoutException("Injected fault: " + kind + " on " + table));
    }
  }

  private static boolean addsData(TableMetadata base, TableMetadata next) {
    for (Snapshot snapshot : next.snapshots()) {
      if ((base == null || base.snapshot(snapshot.snapshotId()) == null)
          && snapshot.summary().containsKey(SnapshotSummary.ADDED_FILES_PROP)) {
        return true;
      }
    }
    return false;
  }

  private boolean wins(TableMetadata base, TableMetadata next) {
    try {
      applyUnseen(base, next);
      return true;
    } catch (CommitFailedException e) {
      return false;
    }
  }

  // Through the client's own operations, its cache would give the outcome away.
  private void applyUnseen(TableMetadata base, TableMetadata next) {
    secondClient.use(
        operations -> {
          // Metastore catalogs compare the base by identity. A stale base is the catalog's to
          // judge.
          TableMetadata current = operations.current();
          boolean same = current.metadataFileLocation().equals(base.metadataFileLocation());
          operations.commit(same ? current : base, next);
        });
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return real.temp(uncommitted);
  }

  @Override
  public long newSnapshotId() {
    return real.newSnapshotId();
  }

  @Override
  public boolean requireStrictCleanup() {
    return real.requireStrictCleanup();
  }
}
