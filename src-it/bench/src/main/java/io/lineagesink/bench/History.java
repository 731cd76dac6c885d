package io.lineagesink.bench;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Gives a table a long history quickly. */
final class History {
  private History() {}

  /** Adds copies of the current snapshot, with its summary and manifest list, in one commit. */
  static void repeatLastSnapshot(Table table, int count) {
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    Snapshot model = base.currentSnapshot();
    String json = SnapshotParser.toJson(model, false);
    TableMetadata.Builder builder = TableMetadata.buildFrom(base);
    long id = model.snapshotId();
    for (int i = 1; i <= count; i++) {
      long parent = id;
      id = operations.newSnapshotId();
      builder.addSnapshot(
          SnapshotParser.fromJson(
              json.replaceFirst("\"snapshot-id\":\\d+", "\"snapshot-id\":" + id)
                  .replaceFirst("\"parent-snapshot-id\":\\d+", "\"parent-snapshot-id\":" + parent)
                  .replaceFirst(
                      "\"sequence-number\":\\d+",
                      "\"sequence-number\":" + (model.sequenceNumber() + i))));
    }
    operations.commit(base, builder.setBranchSnapshot(id, SnapshotRef.MAIN_BRANCH).build());
  }
}
