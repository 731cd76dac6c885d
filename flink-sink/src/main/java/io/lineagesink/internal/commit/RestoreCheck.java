package io.lineagesink.internal.commit;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.protocol.AbandonConsent;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.RewindConsent;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks every known target before anything is committed, and acts on the user's tokens. */
final class RestoreCheck {
  private static final Logger LOG = LoggerFactory.getLogger(RestoreCheck.class);

  private RestoreCheck() {}

  /**
   * Leaves the ledger fit to commit from, perhaps in a new epoch.
   *
   * @return the targets with nothing pending whose tables are missing
   * @throws CommitRefusedException if it is not
   */
  static Set<Target> run(Ledger ledger, Run run, Context context) throws InterruptedException {
    Survey survey = survey(ledger, run, context);
    OptionalInt epoch = takeoverEpoch(ledger, survey, context.settings());
    if (epoch.isPresent()) {
      if (!run.checkpointed()) {
        throw new CommitRefusedException(
            RewindConsent.KEY
                + " needs checkpoints, because a takeover commits nothing before a checkpoint holds"
                + " its epoch. Run the job in streaming mode with checkpoints.");
      }
      LOG.warn(
          "Lineage {} takes over with epoch {}, as {} allows. Rows may repeat, and rolled-back rows"
              + " stay lost.",
          ledger.lineage().id(),
          epoch.getAsInt(),
          RewindConsent.KEY);
      ledger.takeOver(epoch.getAsInt());
      survey = survey(ledger, run, context);
    }

    AbandonConsent consent = AbandonConsent.parse(context.settings().abandonPending());
    for (Problem problem : survey.stopping()) {
      if (!abandons(consent, problem)) {
        throw Refusal.of(ledger, run, survey);
      }
    }
    Set<Target> missing = new HashSet<>();
    for (Problem problem : survey.problems()) {
      if (problem instanceof Problem.TableGone gone
          && gone.newUuid() == null
          && gone.impossible().isEmpty()) {
        // A gateway's 404, or a restore against the wrong catalog, must not erase the last stamp.
        LOG.warn(
            "{} is missing. Nothing is pending for it, so the job goes on.", gone.state().target());
        missing.add(gone.state().target());
      } else {
        giveUp(problem, ledger);
      }
    }
    return missing;
  }

  private static boolean abandons(AbandonConsent consent, Problem problem) {
    List<Committable> impossible = problem.impossible();
    if (problem instanceof Problem.TableGone) {
      // A running job names all that it still had to commit. What the checkpoint lists before
      // those had landed in the old table.
      return consent.covers(impossible.get(impossible.size() - 1));
    }
    return !impossible.isEmpty() && impossible.stream().allMatch(consent::covers);
  }

  private static Survey survey(Ledger ledger, Run run, Context context)
      throws InterruptedException {
    return Survey.take(ledger, committable -> true, run, context, TargetReader.Depth.FILES);
  }

  private static OptionalInt takeoverEpoch(Ledger ledger, Survey survey, CommitSettings settings) {
    RewindConsent consent = RewindConsent.parse(settings.acceptRewind());
    return survey.rewound() && consent.acceptsUnasked(ledger.epoch(), survey.highestEpoch())
        ? OptionalInt.of(ledger.epoch() + 1)
        : consent.tokenEpoch(ledger.lineage(), ledger.epoch(), survey.highestEpoch());
  }

  private static void giveUp(Problem problem, Ledger ledger) {
    TargetState state = problem.state();
    List<Committable> impossible = problem.impossible();
    for (Committable committable : impossible) {
      LOG.warn(
          "Abandoning, as {} asks: {}",
          AbandonConsent.KEY,
          Refusal.describe(committable, Integer.MAX_VALUE));
    }
    if (problem instanceof Problem.TableGone) {
      LOG.warn("Forgetting {}: the table was dropped or replaced", state.target());
      ledger.forget(state.target());
    } else {
      ledger.put(
          state.withPending(
              state.pending().stream()
                  .map(c -> impossible.contains(c) ? c.abandoned() : c)
                  .toList()));
    }
  }
}
