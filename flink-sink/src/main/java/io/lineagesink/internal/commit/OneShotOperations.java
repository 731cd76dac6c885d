package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Receipt;
import io.lineagesink.internal.protocol.ReceiptCodec;
import io.lineagesink.internal.protocol.Receipts;
import io.lineagesink.internal.table.ForwardingOperations;
import java.util.Map;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;

/**
 * Lets Iceberg build one snapshot on the metadata that was checked, and send it once, with its
 * receipt. Left to itself, Iceberg would retry on newer metadata that nobody has checked, or take
 * an error for proof and delete the manifests of a commit that has landed.
 */
final class OneShotOperations extends ForwardingOperations {
  private final String branch;
  private final Function<Snapshot, Receipt> receipts;
  @Nullable private final StagedIO staged;
  private volatile TableMetadata current;
  @Nullable private Long sentSnapshotId;
  @Nullable private Exception failure;

  OneShotOperations(
      TableView view, String branch, Function<Snapshot, Receipt> receipts, WrittenFiles written) {
    super(view.operations());
    this.current = view.metadata();
    this.branch = branch;
    this.receipts = receipts;
    // An encrypted table's FileIO must see whole manifests, with their keys, and not mere paths.
    boolean plain =
        real.encryption() instanceof PlaintextEncryptionManager
            && !(real.io() instanceof EncryptingFileIO);
    this.staged = plain ? new StagedIO(real.io(), written) : null;
  }

  /** The snapshot that went to the catalog, or null if the attempt failed before that. */
  @Nullable
  Long sentSnapshotId() {
    return sentSnapshotId;
  }

  /** What the upload or the catalog threw. */
  @Nullable
  Exception failure() {
    return failure;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    Snapshot snapshot = metadata.snapshot(metadata.ref(branch).snapshotId());
    Receipt receipt = receipts.apply(snapshot);
    TableMetadata withReceipt =
        TableMetadata.buildFrom(metadata)
            .removeProperties(Receipts.evictedBy(receipt, base))
            .setProperties(Map.of(receipt.key(), ReceiptCodec.encode(receipt)))
            .build();
    try {
      if (staged != null) {
        staged.upload();
      }
      sentSnapshotId = snapshot.snapshotId();
      real.commit(base, withReceipt);
    } catch (Exception e) {
      failure = e;
      throw new CommitStateUnknownException(e);
    }
    if (staged != null) {
      staged.forgetWhatWasRead();
    }
    // For Iceberg's commit report. The committer believes only its own next read.
    current = withReceipt;
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public FileIO io() {
    return staged != null ? staged : real.io();
  }
}
