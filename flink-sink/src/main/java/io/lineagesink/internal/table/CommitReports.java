package io.lineagesink.internal.table;

import io.lineagesink.internal.protocol.Text;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.events.CreateSnapshotEvent;
import org.apache.iceberg.events.Listeners;
import org.apache.iceberg.metrics.CommitMetrics;
import org.apache.iceberg.metrics.CommitMetricsResult;
import org.apache.iceberg.metrics.DefaultMetricsContext;
import org.apache.iceberg.metrics.ImmutableCommitReport;
import org.apache.iceberg.metrics.Timer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the catalog's metrics reporter and Iceberg's listeners of commits, as any writer does. */
final class CommitReports {
  private static final Logger LOG = LoggerFactory.getLogger(CommitReports.class);

  private final CommitMetrics metrics = CommitMetrics.of(new DefaultMetricsContext());
  private final Timer.Timed duration = metrics.totalDuration().start();

  void attempted() {
    metrics.attempts().increment();
  }

  void landed(Table table, List<Snapshot> snapshots) {
    duration.stop();
    try {
      for (Snapshot snapshot : snapshots) {
        Listeners.notifyAll(
            new CreateSnapshotEvent(
                table.name(),
                snapshot.operation(),
                snapshot.snapshotId(),
                snapshot.sequenceNumber(),
                snapshot.summary()));
        if (table instanceof BaseTable base) {
          base.reporter()
              .report(
                  ImmutableCommitReport.builder()
                      .commitMetrics(CommitMetricsResult.from(metrics, snapshot.summary()))
                      .metadata(EnvironmentContext.get())
                      .operation(snapshot.operation())
                      .sequenceNumber(snapshot.sequenceNumber())
                      .snapshotId(snapshot.snapshotId())
                      .tableName(table.name())
                      .build());
        }
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot report a commit to {}: {}", Text.plain(table.name()), Redacted.text(e));
    }
  }
}
