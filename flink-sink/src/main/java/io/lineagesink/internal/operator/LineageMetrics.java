package io.lineagesink.internal.operator;

import io.lineagesink.internal.commit.Landed;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Our own metrics, of one table or of the whole sink. */
final class LineageMetrics {
  private final Counter commits;
  private final Counter recognisedCommits;
  private final Counter unknownOutcomes;
  private final Counter retries;
  private volatile long lastCommitMillis;
  private volatile Backlog backlog = Backlog.NONE;

  /** The pending commits, and when this attempt first held the oldest of them. */
  record Backlog(int commits, long sinceNanos) {
    static final Backlog NONE = new Backlog(0, 0);

    Backlog plus(Backlog other) {
      boolean older = commits > 0 && (other.commits == 0 || sinceNanos - other.sinceNanos < 0);
      return new Backlog(commits + other.commits, older ? sinceNanos : other.sinceNanos);
    }
  }

  LineageMetrics(MetricGroup group, LongSupplier nanoTime) {
    this.commits = group.counter("commits", new SharedCounter());
    this.recognisedCommits = group.counter("recognisedCommits", new SharedCounter());
    this.unknownOutcomes = group.counter("unknownOutcomes", new SharedCounter());
    this.retries = group.counter("retries", new SharedCounter());
    group.gauge("lastCommitDurationMs", (Gauge<Long>) () -> lastCommitMillis);
    group.gauge("pendingCommits", (Gauge<Integer>) this::pending);
    group.gauge(
        "oldestPendingAgeMs",
        (Gauge<Long>)
            () -> {
              Backlog now = backlog;
              return now.commits == 0
                  ? 0
                  : TimeUnit.NANOSECONDS.toMillis(nanoTime.getAsLong() - now.sinceNanos);
            });
  }

  void retried() {
    retries.inc();
  }

  void unknownOutcome() {
    unknownOutcomes.inc();
  }

  void landed(Landed landed) {
    if (landed.how() != Landed.How.FOUND) {
      commits.inc();
      lastCommitMillis = landed.duration().toMillis();
    }
    if (landed.how() != Landed.How.COMMITTED) {
      recognisedCommits.inc();
    }
  }

  void backlog(Backlog newBacklog) {
    backlog = newBacklog;
  }

  int pending() {
    return backlog.commits;
  }
}
