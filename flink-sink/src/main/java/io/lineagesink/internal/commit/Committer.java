package io.lineagesink.internal.commit;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Decision;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Receipts;
import io.lineagesink.internal.protocol.RewindConsent;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a ledger's committables once they may be committed. One thread drives it, and drops it
 * after any exception: the work is then still pending in the last checkpoint.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  private final Ledger ledger;
  private final Run run;
  private final Context context;

  /** The highest epoch that a completed checkpoint is known to hold. */
  private int durableEpoch;

  /** The first checkpoint that this attempt took part in. */
  private long firstCheckpointId = Long.MAX_VALUE;

  public Committer(
      Ledger ledger,
      Run run,
      CommitSettings settings,
      TableSource tables,
      Machine machine,
      CommitEvents events) {
    this.ledger = ledger;
    this.run = run;
    this.durableEpoch = ledger.epoch();
    this.context =
        new Context(
            settings,
            machine,
            events,
            new Throttle(settings.threads()),
            new OpenTables(tables, events));
  }

  /**
   * Checks every known target, and commits what the restored state holds.
   *
   * @return the targets whose tables are missing, and may come back or be replaced
   */
  public Set<Target> restore() throws InterruptedException {
    Set<Target> missing = RestoreCheck.run(ledger, run, context);
    if (durableEpoch == ledger.epoch()) {
      commit(committable -> true, state -> TargetReader.Depth.METADATA);
    }
    return missing;
  }

  /** The UUIDs of those of the tables that exist. */
  public Map<String, String> tableUuids(Set<String> tables) throws InterruptedException {
    Map<String, String> uuids = new HashMap<>();
    Round.run(
        context,
        List.copyOf(tables),
        Function.identity(),
        (table, budget) ->
            budget
                .retry(() -> context.tables().get(table).read())
                .map(view -> Map.of(table, Receipts.uuid(view.metadata())))
                .orElse(Map.of()),
        uuids::putAll);
    return uuids;
  }

  /** The ledger is being stored for this checkpoint. */
  public void checkpointStarted(long checkpointId) {
    firstCheckpointId = Math.min(firstCheckpointId, checkpointId);
  }

  /** Commits what the checkpoint holds. */
  public void checkpointCompleted(long checkpointId) throws InterruptedException {
    if (checkpointId < firstCheckpointId) {
      // A late notice of an earlier attempt's checkpoint says nothing about our state or epoch.
      return;
    }
    durableEpoch = ledger.epoch();
    commit(
        committable -> !run.sealed(committable) || committable.checkpointId() <= checkpointId,
        // Orphan cleanup may have taken the files of a committable that has waited: one that a
        // takeover restored, or one whose own checkpoint failed or was never notified.
        state ->
            run.sealed(state.pending().get(0))
                    && state.pending().get(0).checkpointId() == checkpointId
                ? TargetReader.Depth.METADATA
                : TargetReader.Depth.FILES);
  }

  /** Commits everything, for a job without checkpoints whose input has ended. */
  public void inputEnded() throws InterruptedException {
    if (run.checkpointed()) {
      throw new IllegalStateException("With checkpoints, only a completed one allows a commit");
    }
    commit(committable -> true, state -> TargetReader.Depth.METADATA);
  }

  private void commit(Predicate<Committable> ready, Function<TargetState, TargetReader.Depth> depth)
      throws InterruptedException {
    Lineage lineage = ledger.lineage();
    Decision decision = new Decision(ledger.epoch(), run);
    List<Survey> blocked = new ArrayList<>();
    try {
      Round.run(
          context,
          ledger.targets().stream()
              .filter(state -> !state.pending().isEmpty() && ready.test(state.pending().get(0)))
              .toList(),
          state -> state.target().table(),
          (state, budget) ->
              new TargetCommitter(state, lineage, decision, context, budget)
                  .commit(ready, depth.apply(state)),
          result -> {
            ledger.put(result.state());
            result.landed().forEach(context.events()::landed);
            if (result.blocked() != null) {
              blocked.add(Survey.of(result.blocked()));
            }
          });
    } catch (RuntimeException e) {
      if (blocked.isEmpty()) {
        throw e;
      }
      // Flink looks for the refusal among causes only, so it must be the primary failure.
      RuntimeException refusal = stop(Survey.join(blocked));
      refusal.addSuppressed(e);
      throw refusal;
    }
    if (!blocked.isEmpty()) {
      throw stop(asOnRestore(blocked, ready));
    }
  }

  /** The ways on must work for the checkpoint that will be restored, and for all its targets. */
  private Survey asOnRestore(List<Survey> blocked, Predicate<Committable> ready)
      throws InterruptedException {
    List<Survey> parts = new ArrayList<>(blocked);
    try {
      parts.add(0, Survey.take(ledger, ready, run, context, TargetReader.Depth.METADATA));
    } catch (CommitTimeoutException e) {
      LOG.warn("The refusal may be incomplete, because not every table could be read", e);
    }
    return Survey.join(parts);
  }

  private RuntimeException stop(Survey survey) {
    boolean takesOver =
        run.checkpointed()
            && survey.stopping().stream().allMatch(Problem.Rewound.class::isInstance)
            && RewindConsent.parse(context.settings().acceptRewind())
                .acceptsUnasked(ledger.epoch(), survey.highestEpoch());
    return takesOver
        ? new IllegalStateException(
            "%s does not fit this job's state. The job restarts to take over, as %s=always allows."
                .formatted(survey.stopping().get(0).state().target(), RewindConsent.KEY))
        : Refusal.of(ledger, run, survey);
  }
}
