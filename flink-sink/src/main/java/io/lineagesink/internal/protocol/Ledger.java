package io.lineagesink.internal.protocol;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.annotation.Nullable;

/** The operator's whole state. Only the task thread uses it. */
public final class Ledger {
  private final Lineage lineage;
  private final SortedMap<Target, TargetState> targets = new TreeMap<>();
  private int epoch;
  @Nullable private Long watermark;

  public Ledger(Lineage lineage, int epoch, @Nullable Long watermark) {
    if (epoch < 0) {
      throw new IllegalArgumentException("the epoch is negative");
    }
    this.lineage = lineage;
    this.epoch = epoch;
    this.watermark = watermark;
  }

  public static Ledger fresh(Lineage lineage) {
    return new Ledger(lineage, 0, null);
  }

  public Lineage lineage() {
    return lineage;
  }

  public int epoch() {
    return epoch;
  }

  /** Moves to a higher epoch, which opens every target. */
  public void takeOver(int newEpoch) {
    if (newEpoch <= epoch) {
      throw new IllegalArgumentException("epoch " + newEpoch + " is not above " + epoch);
    }
    epoch = newEpoch;
  }

  @Nullable
  public Long watermark() {
    return watermark;
  }

  public void advanceWatermark(@Nullable Long candidate) {
    watermark = Watermarks.later(watermark, candidate);
  }

  /** The targets in their order. None is ever evicted: its last stamp is what detects a rewind. */
  public List<TargetState> targets() {
    return List.copyOf(targets.values());
  }

  @Nullable
  public TargetState get(Target target) {
    return targets.get(target);
  }

  public void put(TargetState state) {
    if (state.confirmedEpoch() > epoch
        || state.pending().stream()
            .anyMatch(c -> c.epoch() > epoch || !c.lineage().equals(lineage))) {
      throw new IllegalArgumentException(
          state.target() + " is of another lineage or a later epoch");
    }
    targets.put(state.target(), state);
  }

  /** Forgets a target whose table was dropped or replaced. It starts from none again. */
  public void forget(Target target) {
    targets.remove(target);
  }
}
