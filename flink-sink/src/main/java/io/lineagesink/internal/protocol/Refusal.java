package io.lineagesink.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.annotation.Nullable;

/** Words why lanes cannot go on: first what happened and what to do, then the details. */
final class Refusal {
  private static final int MAX_FILES = 10;

  /** How many of a table's newest commits a token names, for the checkpoints that end in them. */
  private static final int MAX_NAMED = 8;

  private final Context context;
  private final Room room;
  private final List<String> lines = new ArrayList<>();
  private final List<String> details = new ArrayList<>();

  /** How much of each list is shown. */
  private record Room(int causes, int targets, int files, int commitChars, int tokenChars) {
    /** Flink keeps and shows a job's failure whole. The rest is for the log and the tool. */
    static final Room ERROR = new Room(4, 10, MAX_FILES, 4000, 1000);

    /** It goes to the log, and no fuller text follows it. */
    static final Room HELD = new Room(4, 10, MAX_FILES, 4000, Integer.MAX_VALUE);

    static final Room LOG =
        new Room(
            Integer.MAX_VALUE,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE);
  }

  private Refusal(Context context, Room room) {
    this.context = context;
    this.room = room;
  }

  static Action.Stop of(List<Lane> refused, Context context) {
    return new Action.Stop(
        new CommitRefusedException(new Refusal(context, Room.ERROR).refusal(refused)),
        new Refusal(context, Room.LOG).refusal(refused));
  }

  /** The token also serves the other tables that are being rejected, to spare a restart each. */
  static CommitTimeoutException ofTimeout(Lane late, List<Lane> all, Context context) {
    return new CommitTimeoutException(
        new Refusal(context, Room.ERROR).timeout(late, all), late.trouble.failure().cause());
  }

  /** The timeout's text with nothing left out, if it lists commits. */
  @Nullable
  static String ofTimeoutInFull(Lane late, List<Lane> all, Context context) {
    Refusal text = new Refusal(context, Room.LOG);
    String whole = text.timeout(late, all);
    return text.details.isEmpty() ? null : whole;
  }

  private String timeout(Lane late, List<Lane> all) {
    lines.add(
        ("Cannot reach or commit to %s within lineage.commit.timeout (%s): %s Nothing is lost: its"
                + " commits stay pending, and are tried again when the job restarts.")
            .formatted(late.target(), late.trouble.timeout(), late.trouble.failure().text()));
    waiting();
    // Without checkpoints there is no state that a token could act on.
    if (late.trouble.failure().kind() != Failure.Kind.OUTAGE && context.run.checkpointed()) {
      abandoning(
          List.of(),
          all.stream()
              .filter(lane -> lane == late || (lane.trouble.wasRejected() && lane.hasDue()))
              .toList());
    }
    return text();
  }

  static String ofHeld(Lane lane, Context context) {
    Refusal text = new Refusal(context, Room.HELD);
    List<Committable> owed = lane.state().owed();
    text.lines.add(
        ("Holding %s, as lineage.on-table-failure asks: %d commits with %d rows stay pending, and"
                + " land once it is mended. The other tables go on.")
            .formatted(
                lane.target(), owed.size(), owed.stream().mapToLong(Committable::rowCount).sum()));
    if (lane.trouble.problem() != null) {
      text.lines.add(text.cause(lane));
      text.recoveries(List.of(lane), context.newestState);
    } else {
      text.lines.add("The last error: " + lane.trouble.failure().text());
      if (lane.trouble.failure().kind() != Failure.Kind.OUTAGE) {
        text.abandoning(List.of(), List.of(lane));
      }
    }
    return text.text();
  }

  private String refusal(List<Lane> refused) {
    lines.add(cause(refused.get(0)));
    List<String> others = refused.stream().skip(1).map(this::cause).toList();
    if (!others.isEmpty()) {
      lines.add("That is one of %d refused tables or branches.".formatted(refused.size()));
      details.add(Text.list(others, room.causes, "\n"));
    }
    StoredState state = stateToRestore(refused);
    lines.add(
        "The sink (lineage %s, epoch %d) has stopped the job before harm was done.%s"
            .formatted(context.lineage.id(), context.epoch, naming(state)));
    if (state != null && state.path() == null) {
      lines.add(
          "If Flink has not retained it, take the job's newest savepoint for PATH."
              + (context.lastingState == null
                  ? ""
                  : " It was started from " + pathOf(context.lastingState)));
    }
    waiting();
    recoveries(refused, state);
    return text();
  }

  private String text() {
    List<String> heading = details.isEmpty() ? List.of() : List.of("Details:");
    return String.join("\n", Stream.of(lines, heading, details).flatMap(List::stream).toList());
  }

  /**
   * Checkpoints complete during the restore check. After a rewind they add nothing to the state
   * that the user has chosen. Otherwise the job's other sinks may have committed what they hold.
   */
  @Nullable
  private StoredState stateToRestore(List<Lane> refused) {
    StoredState newest = context.newestState;
    boolean rewound = refused.stream().anyMatch(lane -> problem(lane) instanceof Problem.Rewound);
    return context.uncheckedState != null && (rewound || newest == null || newest.path() == null)
        ? context.uncheckedState
        : newest;
  }

  private static String naming(@Nullable StoredState state) {
    if (state == null) {
      return "";
    }
    return " The state to restore is "
        + (state.path() == null ? "checkpoint " + state.checkpointId() : pathOf(state));
  }

  private static String pathOf(@Nullable StoredState state) {
    String path = state == null ? null : state.path();
    return Text.forShell(Credentials.hideInUrls(Objects.requireNonNullElse(path, "PATH")));
  }

  private void waiting() {
    if (context.waitingFor != null && context.policy.holds()) {
      lines.add("No table can be held any longer, because " + context.waitingFor + ".");
    } else if (context.waitingFor != null) {
      lines.add("The job was waiting for its commits, because " + context.waitingFor + ".");
    }
  }

  private String cause(Lane lane) {
    return "Cannot commit to %s: %s."
        .formatted(lane.target(), Cause.of(lane, problem(lane), context, room.causes, room.files));
  }

  private static Problem problem(Lane lane) {
    return requireNonNull(lane.trouble.problem());
  }

  private void recoveries(List<Lane> lanes, @Nullable StoredState state) {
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
    boolean impossible = !obstructed.isEmpty() || !gone.isEmpty();
    if (!rewinds.isEmpty()) {
      lines.add("If the job has a newer checkpoint or savepoint, restore from that. Otherwise:");
      String own = context.policy.sideBranch();
      if (own != null
          && rewinds.entrySet().stream()
              .allMatch(e -> e.getValue().isAhead() && !e.getKey().branch().equals(own))) {
        leaveAlone(own);
      } else {
        exactly(rewinds, pathOf(state) + (impossible ? " --partial" : ""));
      }
      accepting(rewinds);
    }
    if (impossible) {
      lines.add("- To keep the rows, bring back what is gone and restore again.");
      abandoning(obstructed, gone);
    }
    if (context.run.checkpointed() && (impossible || !rewinds.isEmpty())) {
      lines.add("- To list every sink and table, and get one token for the whole job:");
      lines.add("    lineage-cli check --savepoint " + pathOf(state));
    }
  }

  /** The branches that are ahead may well be production's, and this job its next version. */
  private void leaveAlone(String own) {
    lines.add(
        ("- This job is set to write branch %s. If the job whose state it took still runs, change"
                + " no table: restore with %s=%s instead, which leaves that job's branches alone.")
            .formatted(Text.plain(own), Trial.KEY, Text.forShell(own)));
  }

  private void exactly(Map<Target, Problem.Rewound> rewinds, String arguments) {
    List<String> without = new ArrayList<>();
    List<String> steps = new ArrayList<>();
    rewinds.forEach(
        (target, rewound) -> {
          if (rewound.exactSnapshotId() != null) {
            steps.add("set " + target + " to snapshot " + rewound.exactSnapshotId());
          } else if (!rewound.wasEmpty() || !context.run.checkpointed()) {
            without.add(target.toString());
          }
        });
    if (!without.isEmpty()) {
      lines.add(
          "- There is no exact way on: no retained snapshot of %s fits the job's state."
              .formatted(Text.list(without, room.targets, ", ")));
      return;
    }
    String byHand =
        ("%s and restore again. That also undoes what other writers have committed to the branch"
                + " since that snapshot.")
            .formatted(Text.list(steps, room.targets, ", "));
    if (!context.run.checkpointed()) {
      lines.add("- To go on exactly: stop every other job of this lineage, " + byHand);
      return;
    }
    lines.add(
        "- To go on exactly, undoing what any other job of this lineage has written since: stop that"
            + " job, run this with your catalog's options, and restore again:");
    lines.add("    lineage-cli rewind --apply --savepoint " + arguments);
    if (steps.size() == rewinds.size()) {
      details.add("To rewind this sink's tables by hand, " + byHand);
    }
  }

  private void accepting(Map<Target, Problem.Rewound> rewinds) {
    if (!context.run.checkpointed()) {
      lines.add(
          "- To take over instead, switch checkpoints on: " + RewindConsent.KEY + " needs them.");
      return;
    }
    Stream<Target> refused =
        rewinds.entrySet().stream()
            .filter(entry -> !entry.getValue().isAhead())
            .map(Map.Entry::getKey);
    // This token replaces the last, whose takeover may be in no checkpoint yet.
    Stream<Target> accepted =
        context.rolledBack.stream()
            .filter(lane -> lane.state().confirmedEpoch() < lane.state().epoch())
            .map(Lane::target);
    String token =
        RewindConsent.token(
            context.lineage,
            Math.max(context.epoch, context.highestEpoch) + 1,
            Stream.concat(refused, accepted).distinct().sorted().toList());
    List<Committable> unprovable =
        rewinds.values().stream().flatMap(rewound -> rewound.unprovable().stream()).toList();
    lines.add(
        ("- To accept repeated rows, or the loss of the rolled-back ones, restore with %s and"
                + " this job takes over from every other job of the lineage.%s")
            .formatted(
                setting(RewindConsent.KEY, token),
                unprovable.isEmpty() ? "" : " That drops the commits in the details."));
    list(
        "It will drop these on taking over, which may or may not have landed:",
        unprovable.stream().map(commit -> describe(commit, room.files)).toList());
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
    obstructed.forEach(commit -> described.add(describe(commit, room.files)));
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
        described.add(describe(commit, room.files) + (may ? " (may have landed)" : ""));
      }
    }
    lines.add(
        ("- If they can never be made, restore with %s to give up the commits in the details%s,"
                + " and the rows of those that the table lacks.")
            .formatted(
                setting(
                    AbandonConsent.KEY, context.abandon.token(context.lineage, obstructed, named)),
                named.isEmpty() ? "" : " and any before them"));
    if (inDoubt) {
      details.add(
          "A commit stays in state until the next checkpoint, so even the savepoint of a clean"
              + " stop lists one that has landed. To check, run the status command of"
              + " lineage-cli.jar on the table that the job wrote: if it shows this lineage at that"
              + " commit or later, giving it up loses nothing.");
    }
    list("The commits to give up:", described);
  }

  /** A token grows with the tables and commits that it names. */
  private String setting(String key, String token) {
    return token.length() <= room.tokenChars
        ? key + "=" + token
        : key + " set to the token in the TaskManager's log";
  }

  private void list(String heading, List<String> commits) {
    int shown = 0;
    for (long chars = 0; shown < commits.size() && chars < room.commitChars; shown++) {
      chars += commits.get(shown).length();
    }
    if (shown > 0) {
      details.add(heading);
      details.add(Text.list(commits.stream().map(text -> "    " + text).toList(), shown, "\n"));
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
