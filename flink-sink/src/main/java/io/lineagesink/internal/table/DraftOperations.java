package io.lineagesink.internal.table;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;

/**
 * The table as Iceberg sees it while it builds one snapshot: the metadata that was checked, and no
 * catalog. Left to itself, Iceberg would retry on newer metadata that nobody has checked, or take
 * an error for proof and delete the manifests of a commit that has landed.
 */
final class DraftOperations implements TableOperations {
  private final long snapshotId;
  private final DraftFiles files;
  private volatile TableMetadata base;

  DraftOperations(long snapshotId, DraftFiles files, TableMetadata base) {
    this.snapshotId = snapshotId;
    this.files = files;
    this.base = base;
  }

  void moveTo(TableMetadata newBase) {
    base = newBase;
  }

  @Override
  public TableMetadata current() {
    return base;
  }

  @Override
  public TableMetadata refresh() {
    return base;
  }

  @Override
  public void commit(TableMetadata from, TableMetadata to) {
    throw new IllegalStateException("A draft is only applied, and sent with its receipt");
  }

  @Override
  public FileIO io() {
    return files.io();
  }

  @Override
  public EncryptionManager encryption() {
    return files.table().encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return files.newLocation(fileName);
  }

  @Override
  public org.apache.iceberg.io.LocationProvider locationProvider() {
    return files.table().locationProvider();
  }

  @Override
  public long newSnapshotId() {
    return snapshotId;
  }
}
