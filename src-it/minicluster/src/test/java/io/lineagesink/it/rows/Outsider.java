package io.lineagesink.it.rows;

import io.lineagesink.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;

/** What someone else does to a table of any schema, while a job writes it. */
final class Outsider {
  private Outsider() {}

  /** Tries again where the job's own commit came first. */
  static void change(Table table, Runnable change) {
    Await.until(
        "an outside change lands",
        () -> {
          try {
            table.refresh();
            change.run();
            return true;
          } catch (CommitFailedException e) {
            return false;
          }
        });
  }

  /** Rewrites all rows under the default spec, and keeps their sequence number as compactors do. */
  static void compact(Table table) {
    Snapshot base = table.currentSnapshot();
    List<Record> rows = Cells.records(table, base);
    if (rows.isEmpty()) {
      return;
    }
    RewriteFiles rewrite =
        table
            .newRewrite()
            .validateFromSnapshot(base.snapshotId())
            .dataSequenceNumber(base.sequenceNumber());
    FanoutDataWriter<Record> writer =
        new FanoutDataWriter<>(
            new GenericFileWriterFactory.Builder(table).build(),
            OutputFileFactory.builderFor(table, 99, 0).build(),
            table.io(),
            Long.MAX_VALUE);
    try (writer;
        CloseableIterable<FileScanTask> tasks =
            table.newScan().useSnapshot(base.snapshotId()).planFiles()) {
      tasks.forEach(task -> rewrite.deleteFile(task.file()));
      PartitionKey partition = new PartitionKey(table.spec(), table.schema());
      for (Record row : rows) {
        partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
        writer.write(row, table.spec(), table.spec().isPartitioned() ? partition : null);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    writer.result().dataFiles().forEach(rewrite::addFile);
    rewrite.commit();
  }
}
