package io.lineagesink.internal.operator;

import io.lineagesink.api.CommitListener;
import io.lineagesink.api.LineageCommit;
import io.lineagesink.internal.engine.CommitEvents;
import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Landed;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Target;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the engine's events to the metrics, the user's listener and table maintenance. */
final class Observers implements CommitEvents {
  private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

  private final SinkMetrics metrics;
  private final Consumer<Landed> changes;

  Observers(SinkMetrics metrics, Consumer<Landed> changes) {
    this.metrics = metrics;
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
  public void landed(Landed landed, Duration duration) {
    metrics.landed(landed, duration);
    changes.accept(landed);
  }

  @Override
  public void givenUp(Committable committable, Action.Loss loss) {
    metrics.givenUp(committable, loss);
  }

  @Override
  public void held(Target target, boolean held) {
    metrics.held(target.table(), held);
  }

  /** The user's listener, whose failure is logged and counted and goes no further. */
  Consumer<Announcement> guard(CommitListener listener, Lineage lineage) {
    return announcement -> {
      LineageCommit commit = new LandedCommit(lineage, announcement);
      try {
        listener.onCommit(commit);
      } catch (Exception e) {
        metrics.listenerFailed();
        LOG.warn("The commit listener failed on {}. The commit stands.", commit, e);
      }
    };
  }
}
