package io.lineagesink.internal.commit;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.lineage.AbandonConsent;
import io.lineagesink.internal.lineage.Committable;
import io.lineagesink.internal.lineage.Ledger;
import io.lineagesink.internal.lineage.RewindConsent;
import io.lineagesink.internal.lineage.Run;
import io.lineagesink.internal.lineage.TargetState;
import java.util.List;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks every known target before anything is committed, and acts on the user's tokens. */
final class RestoreCheck {
  private static final Logger LOG = LoggerFactory.getLogger(RestoreCheck.class);

  private RestoreCheck() {}

  /**
   * Leaves the ledger fit to commit from, perhaps in a new epoch.
   *
   * @throws CommitRefusedException if it is not
   */
  static void run(Ledger ledger, Run run, Context context) throws InterruptedException {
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
      if (problem.impossible().isEmpty()
          || !problem.impossible().stream().allMatch(consent::covers)) {
        throw Refusal.of(ledger, run, survey);
      }
    }
    survey.problems().forEach(problem -> giveUp(problem, ledger));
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
