package io.lineagesink.internal.protocol;

import java.util.List;

/** Words one target's problem. */
final class Cause {
  private Cause() {}

  static String of(Lane lane, Problem problem, Context context, int maxCommits, int maxFiles) {
    if (problem instanceof Problem.Rewound rewound) {
      return rewind(lane.state(), rewound, context.run);
    }
    if (problem instanceof Problem.Obstructed obstructed) {
      return Text.list(
          obstructed.obstacles().stream()
              .map(obstacle -> of(obstacle) + ": " + paths(obstacle.paths(), maxFiles))
              .toList(),
          maxCommits,
          "; ");
    }
    return problem instanceof Problem.Unusable unusable
        ? unusable.why()
        : gone(lane, problem, context.policy);
  }

  /** Without a list of commits or files. */
  static String inBrief(Lane lane, Problem problem, Context context) {
    return problem instanceof Problem.Obstructed some
        ? of(some.obstacles().get(0))
        : of(lane, problem, context, 0, 0);
  }

  private static String of(Obstacle obstacle) {
    return "pending commit %d %s".formatted(obstacle.committable().sequence(), obstacle.why());
  }

  private static String gone(Lane lane, Problem problem, Policy policy) {
    if (lane.isIdle()) {
      return "the table was replaced after the job was built, as by CREATE OR REPLACE TABLE, and the"
          + " writers still hold the old"
          + " one's schema and location. Nothing is pending for it. Submit the job again, from its"
          + " last checkpoint";
    }
    String what =
        problem instanceof Problem.Replaced replaced
            ? replaced(lane.state(), replaced)
            : "the table was dropped or renamed, or the job now points at another catalog (UUID %s)"
                .formatted(Text.plain(lane.state().tableUuid()));
    return what
        + ". The job's state lists commits to it that it cannot confirm"
        + (policy.retired().matches(lane.target().table())
            ? ", and " + RetiredTables.KEY + " forgets no table while commits to it are pending"
            : "");
  }

  static String replaced(TargetState state, Problem.Replaced problem) {
    return ("the table was replaced, as by CREATE OR REPLACE TABLE or by dropping and creating it, or"
            + " the job now points at another (UUID %s, now %s)")
        .formatted(Text.plain(state.tableUuid()), Text.plain(problem.newUuid()));
  }

  private static String rewind(TargetState target, Problem.Rewound problem, Run run) {
    Stamp last = target.lastIssued();
    String state = last == null ? "holds no commit" : "ends at " + commit(last);
    Head.At stray = problem.evidence().stray();
    if (stray != null && problem.rewind() == Verdict.Rewind.OTHER_COMMITS) {
      String pick =
          stray.source() == Head.Source.RECEIPT
              ? "snapshot %d is a cherry-pick of an expired one, which may be any of this job's commits up to"
                  .formatted(stray.position().snapshotId())
              : "the branch holds a cherry-pick of this job's";
      return "%s %s, but the job's state %s".formatted(pick, commit(stray.stamp()), state);
    }
    if (!(problem.evidence().head() instanceof Head.At head)) {
      if (problem.startedOver()) {
        return ("the table was replaced in place, as by CREATE OR REPLACE TABLE, and the branch shows no"
                + " commit of this job, whose state %s. It looks the same once main is rolled back or dropped")
            .formatted(state);
      }
      return ("the branch shows no commit of this job, whose state %s. The branch was rolled back"
              + " or dropped%s")
          .formatted(
              state,
              problem.evidence().receipt() == null
                  ? ", or the job's receipt was removed and its snapshots have expired"
                  : "");
    }
    String holds = commit(head.stamp()) + " in snapshot " + head.position().snapshotId();
    if (run.isFinal(head.stamp())) {
      return "an earlier attempt has committed this job's whole input, as "
          + holds
          + ", but the replay has brought other rows";
    }
    return switch (problem.rewind()) {
      case TAKEN_OVER ->
          ("another job has taken over: the table holds its %s, of epoch %d. Leave this job stopped,"
                  + " unless it should take over in turn")
              .formatted(holds, head.epoch());
      case ROLLED_BACK ->
          "the branch was rolled back to this job's %s (epoch %d), but the job's state %s"
              .formatted(holds, head.epoch(), state);
      case OTHER_COMMITS ->
          ("the table holds this job's %s, but the job's state %s. It was restored from an older"
                  + " savepoint, or a second job runs from the same state")
              .formatted(holds, state);
    };
  }

  static String commit(Stamp stamp) {
    return "commit " + stamp.sequence() + " (run " + stamp.run() + ")";
  }

  static String paths(List<String> paths, int max) {
    return "[" + Text.list(paths.stream().map(Text::plain).toList(), max, ", ") + "]";
  }
}
