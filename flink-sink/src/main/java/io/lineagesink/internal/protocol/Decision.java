package io.lineagesink.internal.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import javax.annotation.Nullable;

/**
 * Compares a job's state with a table's evidence.
 *
 * @param searchable whether the {@link Witness} would find a commit if it had landed
 */
record Decision(int epoch, Run run, Predicate<Committable> searchable) {

  Verdict decide(TargetState state, Evidence evidence) {
    Head head = evidence.head();
    boolean open = state.confirmedEpoch() < epoch && fencingEpoch(evidence) < epoch;
    Head.At stray = evidence.stray();
    if (stray != null && isAhead(stray, state, open)) {
      return new Verdict.Refuse(Verdict.Rewind.OTHER_COMMITS);
    }
    if (open) {
      return takeOver(state, evidence);
    }
    if (!(head instanceof Head.At at)) {
      boolean first = head == Head.Absent.NONE && epoch == 0 && state.settled() == null;
      return first ? new Verdict.Proceed() : new Verdict.Refuse(Verdict.Rewind.ROLLED_BACK);
    }
    if (at.epoch() != epoch) {
      return new Verdict.Refuse(
          at.epoch() > epoch ? Verdict.Rewind.TAKEN_OVER : Verdict.Rewind.ROLLED_BACK);
    }
    if (run.isFinal(at.stamp())) {
      return replay(state.pending(), at.stamp());
    }
    if (at.stamp().equals(state.settled())) {
      return new Verdict.Proceed();
    }
    int committed = pendingUpTo(at, state);
    if (committed > 0) {
      return new Verdict.AlreadyCommitted(committed);
    }
    return new Verdict.Refuse(
        at.stamp().sequence() < Stamp.sequenceOf(state.settled())
            ? Verdict.Rewind.ROLLED_BACK
            : Verdict.Rewind.OTHER_COMMITS);
  }

  /** Whether a commit that was cherry-picked out of turn holds rows that this job would repeat. */
  private boolean isAhead(Head.At stray, TargetState state, boolean open) {
    if (stray.epoch() > epoch) {
      return true;
    }
    boolean later =
        open
            ? stray.epoch() == epoch
            : stray.stamp().sequence() > Stamp.sequenceOf(state.settled());
    return later && state.pending().stream().noneMatch(c -> c.stamp().equals(stray.stamp()));
  }

  /** Without checkpoints, a failover replays the whole input, and the head was its last commit. */
  private Verdict replay(List<Committable> pending, Stamp head) {
    if (pending.isEmpty()) {
      return new Verdict.Proceed();
    }
    Committable last = pending.get(pending.size() - 1);
    return !run.sealed(last) || last.stamp().run().equals(head.run())
        ? new Verdict.AlreadyCommitted(pending.size())
        : new Verdict.Refuse(Verdict.Rewind.OTHER_COMMITS);
  }

  /** The epoch that a takeover has to beat. */
  private static int fencingEpoch(Evidence evidence) {
    if (evidence.head() instanceof Head.At at) {
      return at.epoch();
    }
    return evidence.head() == Head.Absent.NONE ? 0 : evidence.highestEpoch();
  }

  /** How many pending committables lie at or before the head. */
  private static int pendingUpTo(Head head, TargetState state) {
    return head instanceof Head.At at
        ? state.pending().stream().map(Committable::stamp).toList().indexOf(at.stamp()) + 1
        : 0;
  }

  /** The target is open: rows may repeat, but no file may be added twice. */
  private Verdict takeOver(TargetState state, Evidence evidence) {
    if (state.pending().isEmpty() || state.pending().get(0).epoch() >= epoch) {
      return new Verdict.Proceed();
    }
    RunList runs = evidence.runs();
    if (state.pending().stream().anyMatch(pending -> runs.holds(pending.stamp()))) {
      // If this epoch has committed and the head does not show it, the run list may be repeating
      // our own commit, rolled back since. Nobody has accepted that gap.
      boolean undone = evidence.highestEpoch() >= epoch && pendingUpTo(evidence.head(), state) == 0;
      return undone
          ? new Verdict.Refuse(Verdict.Rewind.ROLLED_BACK)
          : new Verdict.AlreadyCommitted(1);
    }
    Committable next = state.pending().get(0);
    boolean safe =
        !next.hasFiles()
            || !runs.dropped()
            || runs.highest(next.stamp().run()) > 0
            || nothingFollows(next.predecessor(), evidence.head(), runs)
            || searchable.test(next);
    return safe ? new Verdict.Proceed() : new Verdict.Drop();
  }

  private static boolean nothingFollows(@Nullable Stamp predecessor, Head head, RunList runs) {
    if (predecessor == null) {
      return head == Head.Absent.NONE;
    }
    return (head instanceof Head.At at && at.stamp().equals(predecessor))
        || runs.highest(predecessor.run()) == predecessor.sequence();
  }

  /** Decides as if the committables were taken in turn, up to the first that is to be committed. */
  Plan plan(TargetState state, Evidence evidence) {
    List<Committable> dropped = new ArrayList<>();
    TargetState rest = state;
    while (true) {
      Verdict verdict = decide(rest, evidence);
      if (verdict instanceof Verdict.Refuse refuse) {
        return new Plan(refuse.rewind(), dropped);
      } else if (verdict instanceof Verdict.AlreadyCommitted done) {
        rest = rest.settle(done.count());
      } else if (verdict instanceof Verdict.Drop) {
        dropped.add(rest.pending().get(0));
        rest = rest.settle(1);
      } else {
        return new Plan(null, dropped);
      }
    }
  }

  /** The outcome of the restore check for one target. */
  record Plan(@Nullable Verdict.Rewind rewind, List<Committable> dropped) {}
}
