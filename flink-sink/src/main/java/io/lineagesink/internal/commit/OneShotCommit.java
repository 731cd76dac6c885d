package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Ancestry;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Decision;
import io.lineagesink.internal.protocol.Receipts;
import io.lineagesink.internal.protocol.Summary;
import io.lineagesink.internal.table.IcebergFiles;
import java.util.List;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** One attempt to commit one committable. Nothing else in the sink writes to a table. */
final class OneShotCommit {
  private OneShotCommit() {}

  /**
   * What the attempt was told, which proves nothing.
   *
   * @param sentSnapshotId null if nothing went to the catalog
   */
  record Answer(@Nullable Long sentSnapshotId, @Nullable Exception error) {}

  static Answer attempt(
      Reading.Clear checked,
      Committable committable,
      Decision decision,
      CommitSettings settings,
      WrittenFiles written) {
    TableView view = checked.view();
    String branch = committable.target().branch();
    Summary summary = checked.evidence().summaryFor(committable, decision.epoch());
    String uuid = Receipts.uuid(view.metadata());
    OneShotOperations operations = null;
    try {
      operations =
          new OneShotOperations(
              view,
              branch,
              snapshot -> checked.evidence().receiptFor(summary, snapshot, uuid, decision.run()),
              written);
      Table table =
          view.table() instanceof BaseTable base
              ? new BaseTable(operations, base.name(), base.reporter())
              : new BaseTable(operations, view.table().name());
      Long parentId = Ancestry.tip(view.metadata(), branch);
      SnapshotUpdate<?> update = update(table, view.metadata(), parentId, committable);
      settings.snapshotProperties().forEach(update::set);
      summary.toProperties(decision.run().jobId(), committable.checkpointId()).forEach(update::set);
      update.toBranch(branch);
      update.commit();
      return new Answer(operations.sentSnapshotId(), null);
    } catch (RuntimeException e) {
      return operations == null
          ? new Answer(null, e)
          : new Answer(
              operations.sentSnapshotId(), Objects.requireNonNullElse(operations.failure(), e));
    }
  }

  private static SnapshotUpdate<?> update(
      Table table, TableMetadata metadata, @Nullable Long parentId, Committable committable) {
    List<DataFile> data = IcebergFiles.toDataFiles(committable.files(), metadata);
    List<DeleteFile> deletes =
        committable.files().stream()
            .filter(file -> !file.isData())
            .map(file -> IcebergFiles.toDeleteFile(file, metadata))
            .toList();
    if (committable.mode() == Committable.Mode.OVERWRITE) {
      // It reads every manifest of its partitions, which is worth Iceberg's pool.
      ReplacePartitions overwrite = table.newReplacePartitions();
      data.forEach(overwrite::addFile);
      return overwrite;
    }
    if (deletes.isEmpty()) {
      AppendFiles append = table.newAppend().scanManifestsWith(new CallingThread());
      data.forEach(append::appendFile);
      return append;
    }
    RowDelta delta = table.newRowDelta().scanManifestsWith(new CallingThread());
    data.forEach(delta::addRows);
    deletes.forEach(delta::addDeletes);
    if (parentId != null) {
      // Our deletion vectors refer only to our new files, so no history needs validating. By
      // default Iceberg validates all of it, and fails once part of it has expired.
      delta.validateFromSnapshot(parentId);
    }
    return delta;
  }
}
