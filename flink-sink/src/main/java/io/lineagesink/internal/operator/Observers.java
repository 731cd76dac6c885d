package io.lineagesink.internal.operator;

import io.lineagesink.api.CommitListener;
import io.lineagesink.api.LineageCommit;
import io.lineagesink.internal.commit.CommitEvents;
import io.lineagesink.internal.commit.Landed;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the committer's events to the metrics, the user's listener and table maintenance. */
final class Observers implements CommitEvents {
  private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

  private final SinkMetrics metrics;
  @Nullable private final CommitListener listener;
  private final Consumer<Landed> changes;

  Observers(SinkMetrics metrics, @Nullable CommitListener listener, Consumer<Landed> changes) {
    this.metrics = metrics;
    this.listener = listener;
    this.changes = changes;
  }

  @Override
  public void opened(String table, String fullName) {
    metrics.opened(table, fullName);
  }

  @Override
  public void retried(String table) {
    metrics.retried(table);
  }

  @Override
  public void unknownOutcome(String table) {
    metrics.unknownOutcome(table);
  }

  @Override
  public void landed(Landed landed) {
    metrics.landed(landed);
    changes.accept(landed);
    if (listener == null) {
      return;
    }
    LineageCommit commit = new LandedCommit(landed);
    try {
      listener.onCommit(commit);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      metrics.listenerFailed();
      LOG.warn("The commit listener failed on {}. The commit stands.", commit, e);
    }
  }
}
