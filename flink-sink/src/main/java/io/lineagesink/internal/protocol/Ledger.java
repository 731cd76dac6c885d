package io.lineagesink.internal.protocol;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;

/**
 * The operator's whole state.
 *
 * @param targets none is evicted unasked: its last stamp is what detects a rewind. A target whose
 *     table was replaced is listed once for each UUID.
 * @param unannounced landed commits that the listener has yet to hear of, in order
 */
public record Ledger(
    Lineage lineage,
    int epoch,
    @Nullable Long watermark,
    List<TargetState> targets,
    List<Announcement> unannounced) {

  public Ledger {
    if (epoch < 0) {
      throw new IllegalArgumentException("the epoch is negative");
    }
    targets = List.copyOf(targets);
    unannounced = List.copyOf(unannounced);
    Set<List<Object>> listed = new HashSet<>();
    for (TargetState state : targets) {
      if (state.epoch() > epoch
          || state.pending().stream()
              .anyMatch(c -> c.epoch() > epoch || !c.lineage().equals(lineage))) {
        throw new IllegalArgumentException(
            state.target() + " is of another lineage or a later epoch");
      }
      if (!listed.add(List.of(state.target(), state.tableUuid()))) {
        throw new IllegalArgumentException(state.target() + " is listed twice");
      }
    }
  }

  public static Ledger fresh(Lineage lineage) {
    return new Ledger(lineage, 0, null, List.of(), List.of());
  }
}
