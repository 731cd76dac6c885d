package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Decision;
import io.lineagesink.internal.protocol.Evidence;
import io.lineagesink.internal.protocol.ExactWay;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Receipts;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.UnreadableException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.SnapshotRef;

/** Reads a table and compares it with a target's state. It writes nothing. */
final class TargetReader {
  private final Lineage lineage;
  private final Decision decision;
  private final OpenTable table;
  private final RetryBudget budget;
  private final Context context;

  /** How much a read checks. */
  enum Depth {
    /** The metadata, and the files of commits that were rolled back. */
    METADATA,
    /** Also that all files which are still to be committed exist. */
    FILES
  }

  TargetReader(
      Lineage lineage, Decision decision, OpenTable table, RetryBudget budget, Context context) {
    this.lineage = lineage;
    this.decision = decision;
    this.table = table;
    this.budget = budget;
    this.context = context;
  }

  /** A reading to start committing from. Only "commit" may rest on cached metadata. */
  Reading start(TargetState state) {
    Reading first =
        budget.retry(
            () ->
                table
                    .cached()
                    .map(view -> judge(Optional.of(view), state, Set.of()))
                    .filter(cached -> commitsAll(cached, state))
                    .orElseGet(() -> judge(table.readBeforeCommit(), state, Set.of())));
    return first instanceof Reading.Clear clear && clear.rolledBack().isEmpty()
        ? first
        : read(state, Depth.METADATA);
  }

  private static boolean commitsAll(Reading reading, TargetState state) {
    return reading instanceof Reading.Clear clear
        && clear.toCommit().size() == state.pending().size();
  }

  /** A fresh reading. A problem is reported only if a second, later read shows one too. */
  Reading read(TargetState state, Depth depth) {
    FileCheck files = new FileCheck(context, budget);
    boolean doubted = false;
    while (true) {
      Reading reading = budget.retry(() -> judge(table.read(), state, files.missing()));
      if (reading instanceof Reading.Blocked ? doubted : intact(reading, depth, files)) {
        return reading;
      }
      // A file may be gone because its commit has just landed, and was compacted and expired.
      doubted = true;
      table.discard();
    }
  }

  /** False if a file is gone, or if the storage must be asked again through a reloaded table. */
  private boolean intact(Reading reading, Depth depth, FileCheck files) {
    if (!(reading instanceof Reading.Clear clear)) {
      return true;
    }
    List<Committable> doubtful = depth == Depth.FILES ? clear.toCommit() : clear.rolledBack();
    try {
      return !files.findsMissing(clear.view().operations().io(), doubtful);
    } catch (RuntimeException e) {
      budget.backOff(e);
      return false;
    }
  }

  private Reading judge(Optional<TableView> read, TargetState state, Set<String> missing) {
    String uuid = read.map(view -> Receipts.uuid(view.metadata())).orElse(null);
    if (read.isEmpty() || !state.tableUuid().equals(uuid)) {
      return new Reading.Blocked(new Problem.TableGone(state, uuid), 0);
    }
    SnapshotRef ref = read.get().metadata().ref(state.target().branch());
    if (ref != null && ref.isTag()) {
      return unusable(state, "that name is a tag, not a branch. Remove the tag, and restore again");
    }
    try {
      return compare(read.get(), state, missing);
    } catch (UnreadableException e) {
      return unusable(
          state,
          e.getMessage()
              + ". If it is damaged, put its value back from an earlier metadata file. A receipt"
              + " may also be removed, as long as the job's newest snapshot has not expired");
    }
  }

  private static Reading unusable(TargetState state, String why) {
    return new Reading.Blocked(new Problem.Unusable(state, why), 0);
  }

  private Reading compare(TableView view, TargetState state, Set<String> missing) {
    Evidence evidence = Evidence.read(view.metadata(), lineage, state.target());
    int highest = evidence.highestEpoch();
    Decision.Plan plan = decision.plan(state, evidence);
    if (plan.rewind() != null) {
      Decision takeover = new Decision(Math.max(decision.epoch(), highest) + 1, decision.run());
      return new Reading.Blocked(
          new Problem.Rewound(
              state,
              plan.rewind(),
              evidence,
              ExactWay.find(view.metadata(), lineage, state, decision),
              takeover.plan(state, evidence).dropped()),
          highest);
    }
    List<Obstacle> obstacles =
        plan.toCommit().stream()
            .flatMap(committable -> Obstacle.find(committable, view.metadata(), missing).stream())
            .toList();
    return obstacles.isEmpty()
        ? new Reading.Clear(view, evidence, plan.toCommit())
        : new Reading.Blocked(new Problem.Obstructed(state, obstacles), highest);
  }
}
