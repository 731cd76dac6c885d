package io.lineagesink.internal.operator;

import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.PendingFile;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** One table's metrics under the stock committer's names, so that dashboards keep working. */
final class StockMetrics {
  private final LongSupplier nanoTime;
  private final FileCounters data;
  private final FileCounters deletes;
  private volatile long lastCheckpointMillis;
  private volatile long lastCommitMillis;
  private volatile long lastSuccessNanos;

  StockMetrics(MetricGroup operator, String fullTableName, LongSupplier nanoTime) {
    MetricGroup group = operator.addGroup("IcebergFilesCommitter").addGroup("table", fullTableName);
    this.nanoTime = nanoTime;
    this.lastSuccessNanos = nanoTime.getAsLong();
    this.data = FileCounters.in(group, "committedDataFiles");
    this.deletes = FileCounters.in(group, "committedDeleteFiles");
    group.gauge("lastCheckpointDurationMs", (Gauge<Long>) () -> lastCheckpointMillis);
    group.gauge("lastCommitDurationMs", (Gauge<Long>) () -> lastCommitMillis);
    group.gauge(
        "elapsedSecondsSinceLastSuccessfulCommit",
        (Gauge<Long>)
            () -> TimeUnit.NANOSECONDS.toSeconds(nanoTime.getAsLong() - lastSuccessNanos));
  }

  void checkpointed(Duration duration) {
    lastCheckpointMillis = duration.toMillis();
  }

  /** Also after a checkpoint with nothing to commit: an idle table is up to date. */
  void upToDate() {
    lastSuccessNanos = nanoTime.getAsLong();
  }

  void landed(Landed landed, Duration duration) {
    upToDate();
    if (landed.how() != Landed.How.FOUND) {
      lastCommitMillis = duration.toMillis();
      landed.committable().files().forEach(file -> (file.isData() ? data : deletes).add(file));
    }
  }

  private record FileCounters(Counter files, Counter rows, Counter bytes) {
    static FileCounters in(MetricGroup group, String prefix) {
      return new FileCounters(
          group.counter(prefix + "Count"),
          group.counter(prefix + "RecordCount"),
          group.counter(prefix + "ByteCount"));
    }

    void add(PendingFile file) {
      files.inc();
      rows.inc(file.rowCount());
      bytes.inc(file.contentSize());
    }
  }
}
