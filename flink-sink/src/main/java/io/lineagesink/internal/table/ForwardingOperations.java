package io.lineagesink.internal.table;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.LocationProvider;

/** What every decorator must pass on. Iceberg's default for encryption, for one, is plaintext. */
public abstract class ForwardingOperations implements TableOperations {
  protected final TableOperations real;

  protected ForwardingOperations(TableOperations real) {
    this.real = real;
  }

  @Override
  public final EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public final String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public final LocationProvider locationProvider() {
    return real.locationProvider();
  }

  @Override
  public final TableOperations temp(TableMetadata uncommitted) {
    return real.temp(uncommitted);
  }

  @Override
  public final long newSnapshotId() {
    return real.newSnapshotId();
  }
}
