package io.lineagesink.internal.protocol;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.annotation.Nullable;

/**
 * Decides for all lanes together whether they may commit. A table that is ahead of the state proves
 * an old savepoint or a twin for the whole job, so a restore first looks at every table. The gate
 * then acts on a takeover's token, and later stops the job for a lane that is refused.
 */
final class Gate {
  /** Each is a look at all unreadable tables, so a catalog that keeps flapping needs a bound. */
  private static final int MAX_SWEEPS = 3;

  private final Context context;
  private final Supplier<List<Lane>> lanes;

  // Kept up to date lane by lane, so that a step costs the same with 10,000 of them.
  private final Set<Lane> awaited = new HashSet<>();
  private final Set<Lane> unseen = new LinkedHashSet<>();
  private final Set<Lane> ahead = new HashSet<>();
  private final Set<Lane> stopping = new LinkedHashSet<>();
  private final Set<Lane> parked = new LinkedHashSet<>();

  private Phase phase = Phase.CHECKING;
  private boolean anySeen;
  private boolean sweepWanted;
  private int sweeps;
  private boolean consentUsed;

  /** After a takeover, until a checkpoint that was taken with its epoch has completed. */
  private boolean epochInDoubt;

  private long firstCheckpointOfEpoch = Long.MAX_VALUE;

  private enum Phase {
    CHECKING,
    OPEN,
    /** A lane is refused. All are read once more, so that one recovery serves the whole job. */
    SURVEYING,
    STOPPED
  }

  Gate(Context context, Supplier<List<Lane>> lanes) {
    this.context = context;
    this.lanes = lanes;
  }

  /** Whether it has yet to find out if the job may go on, as far as the tables answer. */
  boolean isDeciding() {
    return !awaited.isEmpty() || !ahead.isEmpty() || !stopping.isEmpty();
  }

  /** Whether a takeover may follow from the answers that the restore check still waits for. */
  boolean mayTakeOver() {
    RewindConsent consent = context.policy.rewind();
    return phase == Phase.CHECKING
        && !consentUsed
        && !awaited.isEmpty()
        && (consent.always()
            || consent
                .tokenEpoch(context.lineage, context.epoch, context.highestEpoch)
                .isPresent());
  }

  boolean awaitsCheckpoint() {
    return epochInDoubt;
  }

  void checkpointStarted(long checkpointId) {
    if (epochInDoubt) {
      firstCheckpointOfEpoch = Math.min(firstCheckpointOfEpoch, checkpointId);
    }
  }

  void checkpointCompleted(long checkpointId) {
    if (epochInDoubt && checkpointId >= firstCheckpointOfEpoch) {
      epochInDoubt = false;
      lanes.get().stream().filter(Lane::hasDue).forEach(Lane::distrustFiles);
    }
  }

  /** Takes note of a lane that may have changed. */
  void note(Lane lane) {
    Trouble trouble = lane.trouble;
    Look.News news = trouble.look.takeNews();
    if (news != Look.News.NONE) {
      // The tables that could not be read may have met the same outage.
      sweepWanted |= !anySeen || news == Look.News.SIGHT_AFTER_TROUBLE;
      anySeen = true;
    }
    mark(awaited, lane, phase != Phase.OPEN && awaits(lane));
    mark(unseen, lane, trouble.look.wantsAnother);
    mark(ahead, lane, trouble.suspectsAhead());
    mark(stopping, lane, trouble.stopsJob());
    mark(parked, lane, lane.isParked());
    publish();
  }

  private void publish() {
    context.mayCommit =
        phase == Phase.OPEN && !epochInDoubt && ahead.isEmpty() && stopping.isEmpty();
  }

  private boolean awaits(Lane lane) {
    Trouble trouble = lane.trouble;
    if (trouble.fate() != Trouble.Fate.GOES_ON || trouble.isRetired()) {
      return trouble.fate() == Trouble.Fate.GOES_ON && trouble.suspectsAhead();
    }
    if (trouble.look.isOpen() || trouble.suspectsAhead()) {
      return true;
    }
    // A restore that is refused should have committed nothing, so that its state can be used again.
    boolean mayStopRestore = !trouble.canBeHeld() && lane.owesThrough(lane.restoredThrough());
    return trouble.awaitsVerdict() && (phase == Phase.SURVEYING ? !lane.isIdle() : mayStopRestore);
  }

  static void mark(Set<Lane> set, Lane lane, boolean member) {
    if (member) {
      set.add(lane);
    } else {
      set.remove(lane);
    }
  }

  /** Moves on as far as the lanes allow. */
  void review() {
    if (phase == Phase.STOPPED) {
      return;
    }
    Lane late = first(Trouble.Fate.TIMED_OUT);
    if (late != null) {
      stopFor(late);
      return;
    }
    if (phase == Phase.CHECKING) {
      check();
    } else if (phase == Phase.OPEN && !stopping.isEmpty()) {
      phase = Phase.SURVEYING;
      each(lanes.get(), lane -> lane.trouble.lookAgain());
    }
    if (phase == Phase.SURVEYING && awaited.isEmpty()) {
      stop(refusal());
    }
    publish();
    if (context.mayCommit) {
      each(parked, Lane::resume);
    }
  }

  private void check() {
    if (sweepWanted && !unseen.isEmpty() && sweeps++ < MAX_SWEEPS) {
      each(unseen, lane -> lane.trouble.lookAgain());
    }
    sweepWanted = false;
    // While no table at all can be read, the catalog may be down, and nothing is known.
    if (!awaited.isEmpty() || !(anySeen || !stopping.isEmpty() || lanes.get().isEmpty())) {
      return;
    }
    if (!consentUsed) {
      consentUsed = true;
      takeoverEpoch().ifPresent(this::takeOver);
    }
    if (phase == Phase.CHECKING && awaited.isEmpty()) {
      phase = stopping.isEmpty() ? Phase.OPEN : Phase.SURVEYING;
    }
  }

  private OptionalInt takeoverEpoch() {
    RewindConsent consent = context.policy.rewind();
    boolean rewound =
        stopping.stream().anyMatch(l -> l.trouble.problem() instanceof Problem.Rewound);
    return rewound && consent.acceptsUnasked(context.epoch, context.highestEpoch)
        ? OptionalInt.of(context.epoch + 1)
        : consent.tokenEpoch(context.lineage, context.epoch, context.highestEpoch);
  }

  private void takeOver(int epoch) {
    if (!context.run.checkpointed()) {
      stop(
          new Action.Stop(
              new CommitRefusedException(
                  RewindConsent.KEY
                      + " needs checkpoints, because a takeover commits nothing before a checkpoint"
                      + " holds its epoch. Run the job in streaming mode with checkpoints."),
              null));
      return;
    }
    context.warn(
        ("Lineage %s takes over with epoch %d, as %s allows. Rows may repeat, and rolled-back rows"
                + " stay lost.")
            .formatted(context.lineage.id(), epoch, RewindConsent.KEY));
    context.epoch = epoch;
    epochInDoubt = true;
    boolean anyAhead = !ahead.isEmpty();
    each(
        lanes.get().stream().filter(lane -> opens(lane, anyAhead)).toList(),
        lane -> {
          if (mayLackRows(lane)) {
            context.rolledBack.add(lane);
          }
          // What this attempt has sealed is in no table yet, like all that it will seal.
          lane.update(
              lane.state()
                  .openedBy(epoch)
                  .changing(c -> c.sequence() > lane.restoredThrough(), c -> c.inEpoch(epoch)));
          lane.trouble.judgeAgain();
        });
  }

  /** Whether the table is rolled back, or cannot be read and was when its token was made. */
  private boolean mayLackRows(Lane lane) {
    Look.Standing standing = lane.trouble.look.standing();
    return standing == Look.Standing.BEHIND
        || (standing == Look.Standing.UNSEEN
            && context.policy.rewind().names(context.lineage, context.epoch, lane.target()));
  }

  /** A takeover must not accept a gap that its refusal has not told of. */
  private boolean opens(Lane lane, boolean anyAhead) {
    RewindConsent consent = context.policy.rewind();
    if (consent.acceptsRollback(context.lineage, context.epoch, lane.target())) {
      return true;
    }
    return switch (lane.trouble.look.standing()) {
      case FITS, AHEAD -> true;
      case UNSEEN -> lane.restoredThrough() == 0;
      // A token of release 0.1.0 names no target. With none ahead, it can only mean these.
      case BEHIND ->
          consent.names().isEmpty()
              && !anyAhead
              && !context.policy.holds()
              && lane.owesThrough(lane.restoredThrough());
    };
  }

  /** Flink looks for a refusal among causes only, so it outranks a timeout. */
  private void stopFor(Lane late) {
    CommitTimeoutException timeout = Refusal.ofTimeout(late, lanes.get(), context);
    if (phase == Phase.SURVEYING) {
      Action.Stop refusal = refusal();
      refusal.error().addSuppressed(timeout);
      stop(refusal);
    } else {
      stop(new Action.Stop(timeout, Refusal.ofTimeoutInFull(late, lanes.get(), context)));
    }
  }

  private Action.Stop refusal() {
    List<Lane> refused =
        lanes.get().stream()
            .filter(
                lane ->
                    lane.trouble.fate() == Trouble.Fate.REFUSED
                        || (context.waitingFor != null && lane.trouble.problem() != null))
            .toList();
    boolean takesOver =
        context.run.checkpointed()
            && refused.stream().allMatch(lane -> lane.trouble.problem() instanceof Problem.Rewound)
            && context.policy.rewind().acceptsUnasked(context.epoch, context.highestEpoch);
    return takesOver
        ? new Action.Stop(
            new IllegalStateException(
                "%s does not fit this job's state. The job restarts to take over, as %s=always allows."
                    .formatted(refused.get(0).target(), RewindConsent.KEY)),
            null)
        : Refusal.of(refused, context);
  }

  private void stop(Action.Stop stop) {
    phase = Phase.STOPPED;
    publish();
    context.act(stop);
  }

  @Nullable
  private Lane first(Trouble.Fate fate) {
    return stopping.stream().filter(lane -> lane.trouble.fate() == fate).findFirst().orElse(null);
  }

  private void each(Collection<Lane> some, Consumer<Lane> change) {
    for (Lane lane : List.copyOf(some)) {
      change.accept(lane);
      note(lane);
    }
  }
}
