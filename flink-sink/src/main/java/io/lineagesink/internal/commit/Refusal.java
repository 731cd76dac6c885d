package io.lineagesink.internal.commit;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.protocol.AbandonConsent;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Head;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.RewindConsent;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words a refusal: for each target the cause, and then the ways on. */
final class Refusal {
  private static final Logger LOG = LoggerFactory.getLogger(Refusal.class);

  // Flink keeps and shows a job's failure whole. What does not fit goes to the log.
  private static final int MAX_TARGETS = 200;
  private static final int MAX_FILES = 10;

  private final Ledger ledger;
  private final Run run;
  private final Survey survey;
  private final int maxFiles;
  private final int maxTargets;

  private Refusal(Ledger ledger, Run run, Survey survey, int maxTargets, int maxFiles) {
    this.ledger = ledger;
    this.run = run;
    this.survey = survey;
    this.maxTargets = maxTargets;
    this.maxFiles = maxFiles;
  }

  static CommitRefusedException of(Ledger ledger, Run run, Survey survey) {
    String whole = new Refusal(ledger, run, survey, Integer.MAX_VALUE, Integer.MAX_VALUE).text();
    LOG.error("{}", whole);
    return new CommitRefusedException(
        new Refusal(ledger, run, survey, MAX_TARGETS, MAX_FILES).text());
  }

  private String text() {
    List<Problem> problems = survey.stopping();
    List<String> lines = new ArrayList<>();
    lines.add(
        list(
            problems.stream()
                .map(p -> "Cannot commit to " + p.state().target() + ": " + cause(p) + ".")
                .toList(),
            maxTargets,
            "\n"));
    lines.add(
        "The sink (lineage %s, epoch %d) has stopped the job before harm was done."
            .formatted(ledger.lineage().id(), ledger.epoch()));
    List<Problem.Rewound> rewinds =
        problems.stream()
            .filter(Problem.Rewound.class::isInstance)
            .map(Problem.Rewound.class::cast)
            .toList();
    if (!rewinds.isEmpty()) {
      lines.add("If the job has a newer checkpoint or savepoint, restore from that. Otherwise:");
      lines.add(exactWay(rewinds));
      lines.add(acceptingWay(rewinds));
    }
    List<Committable> impossible = problems.stream().flatMap(p -> p.impossible().stream()).toList();
    if (!impossible.isEmpty()) {
      lines.add(abandoningWay(impossible));
    }
    return String.join("\n", lines);
  }

  private String cause(Problem problem) {
    if (problem instanceof Problem.Rewound rewound) {
      return cause(rewound);
    }
    if (problem instanceof Problem.TableGone gone) {
      String uuid = Text.plain(gone.state().tableUuid());
      return gone.newUuid() == null
          ? "the table was dropped or renamed (UUID %s), and commits to it are pending"
              .formatted(uuid)
          : "the table was replaced (UUID %s, now %s), and commits to the old one are pending"
              .formatted(uuid, Text.plain(gone.newUuid()));
    }
    if (problem instanceof Problem.Obstructed obstructed) {
      return obstructed.obstacles().stream()
          .map(
              obstacle ->
                  "pending commit %d %s: %s"
                      .formatted(
                          obstacle.committable().stamp().sequence(),
                          obstacle.why(),
                          paths(obstacle.paths(), maxFiles)))
          .collect(Collectors.joining("; "));
    }
    return ((Problem.Unusable) problem).why();
  }

  private String cause(Problem.Rewound problem) {
    Stamp last = problem.state().lastIssued();
    String state = last == null ? "holds no commit" : "ends at " + commit(last);
    if (!(problem.evidence().head() instanceof Head.At head)) {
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

  private static String commit(Stamp stamp) {
    return "commit " + stamp.sequence() + " (run " + stamp.run() + ")";
  }

  private String exactWay(List<Problem.Rewound> rewinds) {
    List<String> without =
        rewinds.stream()
            .filter(rewound -> rewound.exactSnapshotId() == null)
            .map(rewound -> rewound.state().target().toString())
            .toList();
    if (!without.isEmpty()) {
      return "- There is no exact way on: no retained snapshot of %s fits the job's state."
          .formatted(list(without, maxTargets, ", "));
    }
    List<String> steps =
        rewinds.stream()
            .map(r -> "set " + r.state().target() + " to snapshot " + r.exactSnapshotId())
            .toList();
    return ("- To go on exactly: stop every other job of this lineage, %s and restore again. That"
            + " also undoes what other writers have committed to the branch since that snapshot.")
        .formatted(list(steps, maxTargets, ", "));
  }

  private String acceptingWay(List<Problem.Rewound> rewinds) {
    if (!run.checkpointed()) {
      return "- To take over instead, switch checkpoints on: " + RewindConsent.KEY + " needs them.";
    }
    int epoch = Math.max(ledger.epoch(), survey.highestEpoch()) + 1;
    String way =
        ("- To accept repeated rows, or the loss of the rolled-back ones, restore with %s=%s and"
                + " this job takes over from every other job of the lineage.")
            .formatted(RewindConsent.KEY, RewindConsent.token(ledger.lineage(), epoch));
    List<Committable> unprovable = rewinds.stream().flatMap(r -> r.unprovable().stream()).toList();
    return unprovable.isEmpty()
        ? way
        : way + " It will drop these, which may or may not have landed:\n" + describe(unprovable);
  }

  private String abandoningWay(List<Committable> impossible) {
    return ("- Bring back what is gone and restore again. Or restore with %s=%s to give up these"
            + " commits and lose their rows:\n%s")
        .formatted(
            AbandonConsent.KEY,
            AbandonConsent.token(ledger.lineage(), impossible),
            describe(impossible));
  }

  private String describe(List<Committable> committables) {
    return list(
        committables.stream().map(c -> "    " + describe(c, maxFiles)).toList(), maxTargets, "\n");
  }

  /** A committable's table, stamp, row count and files. */
  static String describe(Committable committable, int maxFiles) {
    return "%s, %s, %d rows in %s"
        .formatted(
            committable.target(),
            commit(committable.stamp()),
            committable.rowCount(),
            paths(
                committable.files().stream().map(PendingFile::path).distinct().toList(), maxFiles));
  }

  private static String paths(List<String> paths, int max) {
    return "[" + list(paths.stream().map(Text::plain).toList(), max, ", ") + "]";
  }

  private static String list(List<String> items, int max, String separator) {
    return items.size() <= max
        ? String.join(separator, items)
        : String.join(separator, items.subList(0, max))
            + separator
            + "and "
            + (items.size() - max)
            + " more in the TaskManager's log";
  }
}
