package io.lineagesink.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Words why lanes cannot go on: for each target the cause, and then the recoveries. */
final class Refusal {
  // Flink keeps and shows a job's failure whole. What does not fit goes to the log.
  private static final int MAX_TARGETS = 200;
  private static final int MAX_FILES = 10;

  /** How many of a table's newest commits a token names, for the checkpoints that end in them. */
  private static final int MAX_NAMED = 8;

  private final Context context;
  private final int maxTargets;
  private final int maxFiles;
  private final List<String> lines = new ArrayList<>();

  private Refusal(Context context, int maxTargets, int maxFiles) {
    this.context = context;
    this.maxTargets = maxTargets;
    this.maxFiles = maxFiles;
  }

  static Action.Stop of(List<Lane> refused, Context context) {
    return new Action.Stop(
        new CommitRefusedException(new Refusal(context, MAX_TARGETS, MAX_FILES).refusal(refused)),
        new Refusal(context, Integer.MAX_VALUE, Integer.MAX_VALUE).refusal(refused));
  }

  /** The token also serves the other tables that are being rejected, to spare a restart each. */
  static CommitTimeoutException ofTimeout(Lane late, List<Lane> all, Context context) {
    Refusal text = new Refusal(context, MAX_TARGETS, MAX_FILES);
    text.lines.add(
        timedOut(late)
            + " Nothing is lost: its commits stay pending, and are tried again when the job"
            + " restarts.");
    text.waiting();
    // Without checkpoints there is no state that a token could act on.
    if (late.trouble.failure().kind() != Failure.Kind.OUTAGE && context.run.checkpointed()) {
      text.abandoning(
          List.of(),
          all.stream()
              .filter(lane -> lane == late || (lane.trouble.wasRejected() && lane.hasDue()))
              .toList());
    }
    return new CommitTimeoutException(
        String.join("\n", text.lines), late.trouble.failure().cause());
  }

  static String ofHeld(Lane lane, Context context) {
    Refusal text = new Refusal(context, MAX_FILES, MAX_FILES);
    List<Committable> owed = lane.state().owed();
    text.lines.add(
        ("Holding %s, as lineage.on-table-failure asks: %d commits with %d rows stay pending, and"
                + " land once it is mended. The other tables go on.")
            .formatted(
                lane.target(), owed.size(), owed.stream().mapToLong(Committable::rowCount).sum()));
    if (lane.trouble.problem() != null) {
      text.causes(List.of(lane));
      text.recoveries(List.of(lane));
    } else {
      text.lines.add("The last error: " + lane.trouble.failure().text());
      if (lane.trouble.failure().kind() != Failure.Kind.OUTAGE) {
        text.abandoning(List.of(), List.of(lane));
      }
    }
    return String.join("\n", text.lines);
  }

  private static String timedOut(Lane lane) {
    return "Cannot reach or commit to %s within lineage.commit.timeout (%s): %s"
        .formatted(lane.target(), lane.trouble.timeout(), lane.trouble.failure().text());
  }

  private String refusal(List<Lane> refused) {
    causes(refused);
    lines.add(
        "The sink (lineage %s, epoch %d) has stopped the job before harm was done."
            .formatted(context.lineage.id(), context.epoch));
    waiting();
    recoveries(refused);
    return String.join("\n", lines);
  }

  private void waiting() {
    if (context.waitingFor != null && context.policy.holds()) {
      lines.add("No table can be held any longer, because " + context.waitingFor + ".");
    } else if (context.waitingFor != null) {
      lines.add("The job was waiting for its commits, because " + context.waitingFor + ".");
    }
  }

  private void causes(List<Lane> lanes) {
    List<String> causes =
        lanes.stream()
            .map(
                lane ->
                    "Cannot commit to %s: %s."
                        .formatted(lane.target(), Cause.of(lane, problem(lane), context, maxFiles)))
            .toList();
    lines.add(Text.list(causes, maxTargets, "\n"));
  }

  private static Problem problem(Lane lane) {
    return requireNonNull(lane.trouble.problem());
  }

  private void recoveries(List<Lane> lanes) {
    Map<Target, Problem.Rewound> rewinds = new TreeMap<>();
    List<Committable> obstructed = new ArrayList<>();
    List<Lane> gone = new ArrayList<>();
    for (Lane lane : lanes) {
      if (problem(lane) instanceof Problem.Rewound rewound) {
        rewinds.put(lane.target(), rewound);
      } else if (problem(lane) instanceof Problem.Obstructed some) {
        some.obstacles().forEach(obstacle -> obstructed.add(obstacle.committable()));
      } else if (problem(lane).isGone() && !lane.isIdle()) {
        gone.add(lane);
      }
    }
    if (!rewinds.isEmpty()) {
      lines.add("If the job has a newer checkpoint or savepoint, restore from that. Otherwise:");
      exactly(rewinds);
      accepting(rewinds);
    }
    if (!obstructed.isEmpty() || !gone.isEmpty()) {
      lines.add("- To keep the rows, bring back what is gone and restore again.");
      abandoning(obstructed, gone);
    }
  }

  private void exactly(Map<Target, Problem.Rewound> rewinds) {
    List<String> without = new ArrayList<>();
    List<String> steps = new ArrayList<>();
    rewinds.forEach(
        (target, rewound) -> {
          if (rewound.exactSnapshotId() == null) {
            without.add(target.toString());
          }
          steps.add("set " + target + " to snapshot " + rewound.exactSnapshotId());
        });
    lines.add(
        without.isEmpty()
            ? ("- To go on exactly: stop every other job of this lineage, %s and restore again. That"
                    + " also undoes what other writers have committed to the branch since that"
                    + " snapshot.")
                .formatted(Text.list(steps, maxTargets, ", "))
            : "- There is no exact way on: no retained snapshot of %s fits the job's state."
                .formatted(Text.list(without, maxTargets, ", ")));
  }

  private void accepting(Map<Target, Problem.Rewound> rewinds) {
    if (!context.run.checkpointed()) {
      lines.add(
          "- To take over instead, switch checkpoints on: " + RewindConsent.KEY + " needs them.");
      return;
    }
    String token =
        RewindConsent.token(
            context.lineage,
            Math.max(context.epoch, context.highestEpoch) + 1,
            rewinds.entrySet().stream()
                .filter(entry -> !entry.getValue().isAhead())
                .map(Map.Entry::getKey)
                .toList());
    List<Committable> unprovable =
        rewinds.values().stream().flatMap(rewound -> rewound.unprovable().stream()).toList();
    lines.add(
        ("- To accept repeated rows, or the loss of the rolled-back ones, restore with %s=%s and"
                + " this job takes over from every other job of the lineage.%s")
            .formatted(
                RewindConsent.KEY,
                token,
                unprovable.isEmpty()
                    ? ""
                    : " It will drop these, which may or may not have landed:"));
    describe(unprovable.stream().map(commit -> describe(commit, maxFiles)).toList());
  }

  /**
   * Offers to give commits up.
   *
   * @param obstructed commits that the table is known to lack
   * @param whole lanes whose tables take no commit, and may not even say which have landed
   */
  private void abandoning(List<Committable> obstructed, List<Lane> whole) {
    List<Committable> named = new ArrayList<>();
    List<String> described = new ArrayList<>();
    obstructed.forEach(commit -> described.add(describe(commit, maxFiles)));
    boolean inDoubt = false;
    for (Lane lane : whole) {
      List<Committable> owed = lane.state().owed();
      for (int i = 0; i < owed.size(); i++) {
        Committable commit = owed.get(i);
        if (i >= owed.size() - MAX_NAMED || commit.sequence() == lane.restoredThrough()) {
          named.add(commit);
        }
        boolean unknown =
            lane.trouble.look.standing() != Look.Standing.FITS || lane.trouble.problem() != null;
        boolean may = unknown && lane.doubts.mayHaveLanded(commit);
        inDoubt |= may;
        described.add(describe(commit, maxFiles) + (may ? " (may have landed)" : ""));
      }
    }
    if (inDoubt) {
      lines.add(
          "- A commit stays in state until the next checkpoint, so even the savepoint of a clean"
              + " stop lists one that has landed. To check, run the status command of"
              + " lineage-cli.jar on the table that the job wrote: if it shows this lineage at that"
              + " commit or later, giving it up loses nothing.");
    }
    lines.add(
        "- If they can never be made, restore with %s=%s to give up these commits, and the rows of those that have not landed:"
            .formatted(
                AbandonConsent.KEY, context.abandon.token(context.lineage, obstructed, named)));
    describe(described);
  }

  private void describe(List<String> commits) {
    if (!commits.isEmpty()) {
      lines.add(Text.list(commits.stream().map(text -> "    " + text).toList(), maxTargets, "\n"));
    }
  }

  /** A committable's table, stamp, row count and files. */
  static String describe(Committable commit, int maxFiles) {
    return "%s, %s, %d rows in %s"
        .formatted(
            commit.target(),
            Cause.commit(commit.stamp()),
            commit.rowCount(),
            Cause.paths(commit.paths(), maxFiles));
  }
}
