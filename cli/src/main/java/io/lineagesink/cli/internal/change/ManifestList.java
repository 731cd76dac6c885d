package io.lineagesink.cli.internal.change;

import static java.util.Objects.requireNonNull;

import io.lineagesink.cli.internal.catalog.Branch;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Has Iceberg write a manifest list with given manifests, for which it has no public call.
 *
 * <p>An empty append copies its parent's manifests. So one is drafted, and never committed, on a
 * scratch table whose only snapshot stands in for the real parent and claims those manifests.
 */
final class ManifestList {
  private ManifestList() {}

  /** A draft of the branch's next snapshot. Its operation, summary and schema mean nothing. */
  static Snapshot write(Branch branch, long snapshotId, List<ManifestFile> manifests) {
    TableMetadata real = branch.metadata();
    TableMetadata empty =
        TableMetadata.newTableMetadata(
            new Schema(),
            PartitionSpec.unpartitioned(),
            real.location(),
            Map.of(TableProperties.FORMAT_VERSION, Integer.toString(real.formatVersion())));
    Snapshot parent =
        new StandIn(
            requireNonNull(branch.tip()),
            real.lastSequenceNumber(),
            System.currentTimeMillis(),
            real.nextRowId(),
            manifests);
    TableMetadata scratch =
        TableMetadata.buildFrom(empty).setBranchSnapshot(parent, SnapshotRef.MAIN_BRANCH).build();
    return new BaseTable(new Scratch(branch.operations(), scratch, snapshotId), "scratch")
        .newFastAppend()
        .apply();
  }

  /** Brings the scratch table's sequence number and next row ID up to the real table's. */
  private record StandIn(
      long snapshotId,
      long sequenceNumber,
      long timestampMillis,
      Long addedRows,
      List<ManifestFile> manifests)
      implements Snapshot {

    @Override
    public List<ManifestFile> allManifests(FileIO io) {
      return manifests;
    }

    @Override
    public Long firstRowId() {
      return 0L;
    }

    @Override
    @Nullable
    public Long parentId() {
      return null;
    }

    @Override
    public String operation() {
      return DataOperations.APPEND;
    }

    @Override
    public Map<String, String> summary() {
      return Map.of();
    }

    @Override
    public List<ManifestFile> dataManifests(FileIO io) {
      throw new UnsupportedOperationException();
    }

    @Override
    public List<ManifestFile> deleteManifests(FileIO io) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Iterable<DataFile> addedDataFiles(FileIO io) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Iterable<DataFile> removedDataFiles(FileIO io) {
      throw new UnsupportedOperationException();
    }

    @Override
    public String manifestListLocation() {
      throw new UnsupportedOperationException();
    }
  }

  private record Scratch(TableOperations real, TableMetadata current, long newSnapshotId)
      implements TableOperations {

    @Override
    public TableMetadata refresh() {
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      throw new UnsupportedOperationException();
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
  }
}
