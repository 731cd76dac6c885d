package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Evidence;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Verdict;
import java.util.List;
import javax.annotation.Nullable;

/** Why a target cannot be committed to. */
sealed interface Problem {
  TargetState state();

  /** The committables that only {@code lineage.abandon-pending} gets past. */
  default List<Committable> impossible() {
    return List.of();
  }

  /**
   * The table and the state disagree.
   *
   * @param exactSnapshotId where to set the branch for an exact restore, if that can be done
   * @param unprovable what a takeover would drop
   */
  record Rewound(
      TargetState state,
      Verdict.Rewind rewind,
      Evidence evidence,
      @Nullable Long exactSnapshotId,
      List<Committable> unprovable)
      implements Problem {}

  /** The table was dropped, or replaced by one with another UUID. */
  record TableGone(TargetState state, @Nullable String newUuid) implements Problem {
    @Override
    public List<Committable> impossible() {
      return state.pending();
    }
  }

  /** Some committables can never be made. */
  record Obstructed(TargetState state, List<Obstacle> obstacles) implements Problem {
    @Override
    public List<Committable> impossible() {
      return obstacles.stream().map(Obstacle::committable).toList();
    }
  }

  /** Something in the table must be mended first. The text holds the cause and the remedy. */
  record Unusable(TargetState state, String why) implements Problem {}
}
