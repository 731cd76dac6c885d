package io.lineagesink.internal.operator;

import static java.util.Objects.requireNonNull;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.commit.Committer;
import io.lineagesink.internal.format.StateCodec;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Written;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.annotation.Nullable;

/** The aggregator and the committer of one attempt, in the order in which Flink calls them. */
public final class SinkCore {
  private final Ledger ledger;
  private final Aggregator aggregator;
  private final Committer committer;
  @Nullable private final FixedTarget fixed;
  @Nullable private final Target fixedTarget;

  /**
   * Known targets whose tables were missing on restore. What has their name now is yet to be seen.
   */
  private final Set<Target> missing = new HashSet<>();

  public SinkCore(
      Ledger ledger, Aggregator aggregator, Committer committer, @Nullable FixedTarget fixed) {
    this.ledger = ledger;
    this.aggregator = aggregator;
    this.committer = committer;
    this.fixed = fixed;
    this.fixedTarget = fixed == null ? null : fixed.in(ledger);
  }

  /** Checks the tables against the state, and commits what it holds. */
  public void open() throws InterruptedException {
    // Known from the start, so that even a savepoint without commits is checked on restore.
    if (fixed != null && fixedTarget != null && ledger.get(fixedTarget) == null) {
      ledger.put(TargetState.pinned(fixedTarget, fixed.tableUuid()));
    }
    missing.addAll(committer.restore());
    if (fixed != null && fixedTarget != null) {
      pin(List.of(fixedTarget));
      if (!requireNonNull(ledger.get(fixedTarget)).tableUuid().equals(fixed.tableUuid())) {
        throw new CommitRefusedException(
            ("Cannot commit to %s: the table was replaced after the job was built, and the writers"
                    + " still hold the old one's schema and location. Nothing is pending for it."
                    + " Submit the job again, from its last checkpoint.")
                .formatted(fixedTarget));
      }
    }
  }

  public void add(Written written, long writerCheckpointId) {
    aggregator.add(
        fixedTarget == null
            ? written
            : new Written(fixedTarget, written.tableUuid(), written.files()),
        writerCheckpointId);
  }

  /** Seals what came before the barrier, and returns the state for the checkpoint. */
  public byte[] checkpoint(long checkpointId, @Nullable Long watermark)
      throws InterruptedException {
    pin(aggregator.targets());
    aggregator.seal(checkpointId, watermark);
    committer.checkpointStarted(checkpointId);
    return StateCodec.encode(ledger);
  }

  public void checkpointCompleted(long checkpointId) throws InterruptedException {
    committer.checkpointCompleted(checkpointId);
  }

  /** Commits everything. Only for a job without checkpoints. */
  public void inputEnded(@Nullable Long watermark) throws InterruptedException {
    pin(aggregator.targets());
    aggregator.sealLast(watermark);
    committer.inputEnded();
  }

  public List<TargetState> targets() {
    return ledger.targets();
  }

  /** Makes the ledger hold the table UUID of each target. */
  private void pin(List<Target> written) throws InterruptedException {
    List<Target> targets =
        written.stream()
            .filter(target -> ledger.get(target) == null || missing.contains(target))
            .toList();
    Map<String, String> uuids =
        committer.tableUuids(targets.stream().map(Target::table).collect(Collectors.toSet()));
    for (Target target : targets) {
      String uuid = uuids.get(target.table());
      if (uuid == null) {
        throw new IllegalStateException(
            ("Cannot write to %s: the table does not exist. No checkpoint holds rows for it, so the"
                    + " restarted job writes them again.")
                .formatted(target));
      }
      TargetState known = ledger.get(target);
      if (known == null || !known.tableUuid().equals(uuid)) {
        ledger.put(TargetState.pinned(target, uuid));
      }
      missing.remove(target);
    }
  }
}
