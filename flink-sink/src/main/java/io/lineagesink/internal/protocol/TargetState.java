package io.lineagesink.internal.protocol;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import javax.annotation.Nullable;

/**
 * What the job knows of one target.
 *
 * @param confirmedEpoch the highest own epoch that the job has seen in the head. While the job's
 *     epoch is above it, the target is <i>open</i>: the takeover has not fenced it yet.
 * @param settled the last stamp that is no longer pending
 */
public record TargetState(
    Target target,
    String tableUuid,
    int confirmedEpoch,
    @Nullable Stamp settled,
    List<Committable> pending) {

  public TargetState {
    pending = List.copyOf(pending);
    Stamp previous = settled;
    for (Committable committable : pending) {
      if (!Objects.equals(committable.predecessor(), previous)
          || !committable.target().equals(target)) {
        throw new IllegalArgumentException("the pending commits of " + target + " form no chain");
      }
      previous = committable.stamp();
    }
  }

  /** A target before its first committable. */
  public static TargetState pinned(Target target, String tableUuid) {
    return new TargetState(target, tableUuid, 0, null, List.of());
  }

  @Nullable
  public Stamp lastIssued() {
    return pending.isEmpty() ? settled : pending.get(pending.size() - 1).stamp();
  }

  public TargetState withPending(List<Committable> newPending) {
    return new TargetState(target, tableUuid, confirmedEpoch, settled, newPending);
  }

  /** The state with only the first committables: those that pass the test. */
  public TargetState upTo(Predicate<Committable> ready) {
    return withPending(pending.stream().takeWhile(ready).toList());
  }

  /** The state once the first committables need no commit any more. */
  public TargetState settle(int count) {
    return new TargetState(
        target,
        tableUuid,
        confirmedEpoch,
        pending.get(count - 1).stamp(),
        pending.subList(count, pending.size()));
  }

  /** The state after the job has read this head: its own epoch there closes the target. */
  public TargetState seeing(Head head, int epoch) {
    return head instanceof Head.At at && at.epoch() == epoch
        ? new TargetState(target, tableUuid, epoch, settled, pending)
        : this;
  }
}
