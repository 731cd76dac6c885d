package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.AncestorWalk;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Decision;
import io.lineagesink.internal.protocol.Head;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works off one target's committables in order: decide, attempt, read, and decide again. */
final class TargetCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(TargetCommitter.class);

  private final Lineage lineage;
  private final Decision decision;
  private final Context context;
  private final RetryBudget budget;
  private final OpenTable table;
  private final TargetReader reader;
  private final List<Landed> landed = new ArrayList<>();

  /** The answers to the attempts at the first pending committable. */
  private final List<OneShotCommit.Answer> answers = new ArrayList<>();

  private TargetState state;
  private long started;

  /** How far the work got, and what stopped it. */
  record Result(TargetState state, List<Landed> landed, @Nullable Reading.Blocked blocked) {}

  TargetCommitter(
      TargetState state, Lineage lineage, Decision decision, Context context, RetryBudget budget) {
    this.state = state;
    this.lineage = lineage;
    this.decision = decision;
    this.context = context;
    this.budget = budget;
    this.table = context.tables().get(state.target().table());
    this.reader = new TargetReader(lineage, decision, table, budget, context);
    this.started = context.machine().nanoTime();
  }

  Result commit(Predicate<Committable> ready, TargetReader.Depth depth) {
    Reading reading =
        depth == TargetReader.Depth.FILES ? reader.read(state, depth) : reader.start(state);
    if (depth == TargetReader.Depth.METADATA && budget.hasWaited()) {
      // An outage before the first attempt gives orphan cleanup the same chance as one after it.
      reading = reader.read(state, TargetReader.Depth.FILES);
    }
    while (!state.pending().isEmpty() && ready.test(state.pending().get(0))) {
      if (reading instanceof Reading.Blocked blocked) {
        budget.stopRound();
        return new Result(state, landed, blocked);
      }
      Reading.Clear clear = (Reading.Clear) reading;
      state = state.seeing(clear.evidence().head(), decision.epoch());
      Verdict verdict = decision.decide(state, clear.evidence());
      if (verdict instanceof Verdict.AlreadyCommitted done) {
        // A twin may have committed further; our checkpoints must keep listing those as pending.
        recognise(Math.min(done.count(), state.upTo(ready).pending().size()), clear);
      } else if (verdict instanceof Verdict.Drop) {
        LOG.warn(
            "Dropping a commit that may or may not have landed before the takeover: {}",
            Refusal.describe(state.pending().get(0), Integer.MAX_VALUE));
        settle(1);
      } else if (verdict instanceof Verdict.Proceed) {
        reading = attempt(clear);
      } else {
        throw new IllegalStateException(
            "A clear reading of " + state.target() + " led to " + verdict);
      }
    }
    return new Result(state, landed, null);
  }

  /** Makes one attempt, and returns the reading for the next decision. */
  private Reading attempt(Reading.Clear checked) {
    Committable committable = state.pending().get(0);
    if (answers.isEmpty() && checked.evidence().everCommitted(committable)) {
      LOG.warn(
          "Committing {} to {} again, after a rollback. Expire the rolled-back snapshot with"
              + " Iceberg 1.10 or later: older releases can delete the files that both list.",
          committable.stamp(),
          state.target());
    }
    OneShotCommit.Answer answer =
        budget.once(
            () ->
                OneShotCommit.attempt(
                    checked, committable, decision, context.settings(), table.written()),
            OneShotCommit.Answer::error);
    answers.add(answer);
    Exception error = answer.error();
    boolean conflict = Errors.isConflict(error);
    if (conflict) {
      table.contended();
    } else if (error != null) {
      table.discard();
      if (answer.sentSnapshotId() != null) {
        context.events().unknownOutcome(state.target().table());
      }
    }

    Reading reading = reader.read(state, TargetReader.Depth.METADATA);
    if (!(reading instanceof Reading.Clear clear) || !clear.toCommit().contains(committable)) {
      return reading;
    }
    if (conflict && answers.size() == 1) {
      // Losing one race is no reason to wait.
      context.events().retried(state.target().table());
      return reading;
    }
    budget.backOff(
        error != null
            ? error
            : new IllegalStateException(
                "The catalog reported a commit that the table does not show"));
    // During an outage, orphan cleanup may have taken the files.
    return reader.read(state, conflict ? TargetReader.Depth.METADATA : TargetReader.Depth.FILES);
  }

  private void recognise(int count, Reading.Clear reading) {
    List<Committable> done = state.pending().subList(0, count);
    Map<Stamp, Long> snapshots = snapshotsOf(done, reading);
    Duration duration = Duration.ofNanos(context.machine().nanoTime() - started);
    for (Committable committable : done) {
      Long snapshotId = snapshots.get(committable.stamp());
      if (snapshotId == null && leftOutByTakeover(committable, reading.evidence().head())) {
        LOG.warn(
            "Skipping a commit that landed before the takeover, and is no longer shown: {}",
            Refusal.describe(committable, Integer.MAX_VALUE));
        continue;
      }
      Landed.How how = how(snapshotId);
      landed.add(new Landed(committable, snapshotId, how, duration));
      LOG.info(
          "{} {}: lineage {}, stamp {}, snapshot {}, {} rows",
          how == Landed.How.COMMITTED ? "Committed to" : "Recognised a commit to",
          state.target(),
          lineage.id(),
          committable.stamp(),
          Objects.toString(snapshotId, "no longer traceable"),
          committable.rowCount());
    }
    settle(count);
  }

  /**
   * A takeover skips whatever the run list holds, also if it was rolled back. Only a head of the
   * same run vouches for it: another run may have used its sequence again.
   */
  private boolean leftOutByTakeover(Committable committable, Head head) {
    Stamp stamp = committable.stamp();
    return state.confirmedEpoch() < decision.epoch()
        && !(head instanceof Head.At at
            && at.stamp().run().equals(stamp.run())
            && at.stamp().sequence() > stamp.sequence());
  }

  private Map<Stamp, Long> snapshotsOf(List<Committable> done, Reading.Clear reading) {
    Set<Stamp> stamps = done.stream().map(Committable::stamp).collect(Collectors.toSet());
    Map<Stamp, Long> snapshots = new HashMap<>();
    if (reading.evidence().head() instanceof Head.At head) {
      snapshots.put(head.stamp(), head.position().snapshotId());
    }
    if (!snapshots.keySet().containsAll(stamps)) {
      TableMetadata metadata = reading.view().metadata();
      snapshots.putAll(
          new AncestorWalk(metadata, lineage, state.target(), reading.evidence().receipt())
              .snapshotsOf(stamps));
    }
    return snapshots;
  }

  private Landed.How how(@Nullable Long snapshotId) {
    for (OneShotCommit.Answer answer : answers) {
      if (snapshotId != null && snapshotId.equals(answer.sentSnapshotId())) {
        return answer.error() == null ? Landed.How.COMMITTED : Landed.How.ANSWER_LOST;
      }
    }
    return Landed.How.FOUND;
  }

  private void settle(int count) {
    state = state.settle(count);
    answers.clear();
    budget.reset();
    started = context.machine().nanoTime();
  }
}
