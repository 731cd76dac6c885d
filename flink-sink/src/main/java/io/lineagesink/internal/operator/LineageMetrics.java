package io.lineagesink.internal.operator;

import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Landed;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Our own metrics, of one table or of the whole sink. */
final class LineageMetrics {
  private final Counter commits;
  private final Counter recognisedCommits;
  private final Counter unknownOutcomes;
  private final Counter retries;
  private final Counter abandonedCommits;
  private final Counter droppedCommits;
  private volatile long lastCommitMillis;

  LineageMetrics(
      MetricGroup group,
      Supplier<Backlogs.Backlog> backlog,
      Gauge<Integer> held,
      LongSupplier nanoTime) {
    this.commits = group.counter("commits", new SharedCounter());
    this.recognisedCommits = group.counter("recognisedCommits", new SharedCounter());
    this.unknownOutcomes = group.counter("unknownOutcomes", new SharedCounter());
    this.retries = group.counter("retries", new SharedCounter());
    this.abandonedCommits = group.counter("abandonedCommits", new SharedCounter());
    this.droppedCommits = group.counter("droppedCommits", new SharedCounter());
    group.gauge("heldTargets", held);
    group.gauge("lastCommitDurationMs", (Gauge<Long>) () -> lastCommitMillis);
    group.gauge("pendingCommits", (Gauge<Integer>) () -> backlog.get().commits());
    group.gauge(
        "oldestPendingAgeMs", (Gauge<Long>) () -> backlog.get().ageMillis(nanoTime.getAsLong()));
  }

  void retried() {
    retries.inc();
  }

  void unknownOutcome() {
    unknownOutcomes.inc();
  }

  void givenUp(Action.Loss loss) {
    (loss == Action.Loss.ABANDONED ? abandonedCommits : droppedCommits).inc();
  }

  void landed(Landed landed, Duration duration) {
    if (landed.how() != Landed.How.FOUND) {
      commits.inc();
      lastCommitMillis = duration.toMillis();
    }
    if (landed.how() != Landed.How.COMMITTED) {
      recognisedCommits.inc();
    }
  }
}
