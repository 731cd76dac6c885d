package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Evidence;
import java.util.List;

/** The result of comparing one version of a table with a target's state. */
sealed interface Reading {

  /** The highest epoch that ever committed to the target, or 0 if nothing shows it. */
  int highestEpoch();

  /** The pending committables can be worked off. */
  record Clear(TableView view, Evidence evidence, List<Committable> toCommit) implements Reading {
    @Override
    public int highestEpoch() {
      return evidence.highestEpoch();
    }

    /** Those to commit again after a rollback, whose files snapshot expiry may have deleted. */
    List<Committable> rolledBack() {
      return toCommit.stream().filter(evidence::everCommitted).toList();
    }
  }

  record Blocked(Problem problem, int highestEpoch) implements Reading {}
}
