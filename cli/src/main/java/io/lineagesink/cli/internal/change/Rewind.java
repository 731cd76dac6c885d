package io.lineagesink.cli.internal.change;

import io.lineagesink.cli.internal.audit.Manifests;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.output.Grid;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.output.Terminal;
import io.lineagesink.cli.internal.output.Words;
import io.lineagesink.cli.internal.writers.Commit;
import io.lineagesink.cli.internal.writers.Lineages;
import io.lineagesink.cli.internal.writers.Snapshots;
import io.lineagesink.internal.protocol.Ancestry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Sets a branch to the snapshot that a refusal names, if that undoes only one lineage's rows. */
public final class Rewind implements Change {
  /** With the branch's name, the table property that records its last rewind. */
  private static final String LAST_REWIND = "lineage.rewind.";

  private final long target;
  @Nullable private final String lineage;
  @Nullable private final Long confirmedTip;
  @Nullable private final Long inspectedTip;

  /** The commits that leave the branch and those that come back to it, oldest first. */
  public record Details(
      @Nullable String from, String to, List<Commit> undone, List<Commit> restored)
      implements Report {
    @Override
    public void print(Terminal terminal) {
      print("Commits that leave the branch:", undone, terminal);
      print("Commits that come back to the branch:", restored, terminal);
      if (undone.stream().anyMatch(commit -> commit.writer().equals("repair"))) {
        terminal.line("A repair is among them: run `repair` again afterwards.");
      }
    }

    private static void print(String title, List<Commit> commits, Terminal terminal) {
      if (!commits.isEmpty()) {
        terminal.line(title);
        Grid grid = Commit.grid();
        commits.forEach(commit -> commit.addTo(grid));
        grid.print(terminal);
      }
    }
  }

  /**
   * Prepares a rewind of the branch as it is now.
   *
   * @param lineage whose commits may be undone; needed if several write the branch
   * @param confirmedTip the current snapshot, if the user has named it
   */
  public Rewind(Branch branch, long target, @Nullable String lineage, @Nullable Long confirmedTip) {
    this.target = target;
    this.lineage = lineage;
    this.confirmedTip = confirmedTip;
    this.inspectedTip = branch.tip();
  }

  @Override
  public Plan plan(Branch branch) {
    TableMetadata metadata = branch.metadata();
    Lineages lineages = Lineages.of(branch);
    if (lineages.commits().isEmpty()) {
      // A dropped branch can be brought back, but a mistyped one is not to be created.
      branch.existing();
    }
    Long tip = branch.tip();
    String from = Objects.toString(tip, null);
    if (metadata.snapshot(target) == null) {
      return Plan.refuse(
          "the table has no snapshot %s; if it has expired, restore the job again to learn the ways on"
              .formatted(target),
          new Details(from, Long.toString(target), List.of(), List.of()));
    }
    Set<Long> now = Ancestry.ids(metadata, tip);
    Set<Long> then = Ancestry.ids(metadata, target);
    List<Long> leaving = now.stream().filter(id -> !then.contains(id)).toList();
    List<Long> returning = then.stream().filter(id -> !now.contains(id)).toList();
    List<Snapshot> undone = branch.retained(leaving);
    Details details =
        new Details(
            from,
            Long.toString(target),
            undone.stream().map(Commit::of).toList(),
            branch.retained(returning).stream().map(Commit::of).toList());
    if (Objects.equals(tip, target)) {
      return Plan.nothing("the branch is at snapshot " + target, details);
    }
    String obstacle = moved(branch);
    if (obstacle == null && undone.size() < leaving.size()) {
      obstacle =
          "some of the commits that would be undone have expired, so their writers are unknown";
    }
    obstacle = obstacle != null ? obstacle : foreignRows(branch, undone, lineages);
    obstacle =
        obstacle != null ? obstacle : foreignReturns(branch.retained(returning), tip, lineages);
    obstacle = obstacle != null ? obstacle : unreadable(branch);
    if (obstacle != null) {
      return Plan.refuse(obstacle, details);
    }
    return Plan.of(
        "set the branch to snapshot %s, which undoes %s"
            .formatted(target, Words.count(undone.size(), "commit")),
        details,
        () ->
            TableMetadata.buildFrom(metadata)
                .setBranchSnapshot(target, branch.name())
                .setProperties(Map.of(LAST_REWIND + branch.name(), receipt()))
                .build());
  }

  @Override
  public boolean landed(Branch branch) {
    return !Objects.equals(branch.tip(), inspectedTip)
        && receipt().equals(branch.metadata().properties().get(LAST_REWIND + branch.name()));
  }

  private String receipt() {
    return receiptStart() + Objects.toString(inspectedTip, "none");
  }

  private String receiptStart() {
    return "v=1;to=" + target + ";from=";
  }

  @Nullable
  private String moved(Branch branch) {
    Long tip = branch.tip();
    if (!Objects.equals(tip, inspectedTip)) {
      return "the branch has moved on since it was inspected; stop every job of the lineage first";
    } else if (confirmedTip != null) {
      return confirmedTip.equals(tip)
          ? null
          : "the branch is at snapshot %s, not at %s".formatted(tip, confirmedTip);
    }
    // A second run must not undo what the restored job has written since the first.
    String last = branch.metadata().property(LAST_REWIND + branch.name(), "");
    if (last.startsWith(receiptStart()) && Ancestry.ids(branch.metadata(), tip).contains(target)) {
      return ("the branch was already set to this snapshot, and these commits came after that; to"
              + " undo them too, add --from %s")
          .formatted(tip);
    }
    return null;
  }

  /** The lineage that was named, or else the only one. */
  @Nullable
  private String owner(Lineages lineages) {
    if (lineage != null) {
      return lineages.named(lineage);
    }
    return lineages.ids().size() == 1 ? lineages.ids().iterator().next() : null;
  }

  @Nullable
  private String foreignRows(Branch branch, List<Snapshot> undone, Lineages lineages) {
    String owner = owner(lineages);
    if (lineage != null && owner == null) {
      return "no lineage " + lineage + " has written this branch";
    }
    for (Snapshot snapshot : undone) {
      Commit commit = Commit.of(snapshot);
      // Compactions and repairs hold no rows of their own, and can be made again.
      if (!Snapshots.changesRows(snapshot) || Snapshots.isRepair(snapshot)) {
        continue;
      }
      if (mayBeTheOwners(commit, owner, lineages)) {
        return whichLineage(lineages.ids());
      } else if (owner == null
          || !owner.equals(commit.lineage())
          || !branch.name().equals(commit.branch())) {
        return ("snapshot %s holds another writer's data (%s), which would be lost; the other way"
                + " on is lineage.accept-rewind")
            .formatted(commit.snapshot(), commit.author());
      }
    }
    return null;
  }

  /** Whether only naming the lineage can tell if the commit is the refused job's. */
  private static boolean mayBeTheOwners(Commit commit, @Nullable String owner, Lineages lineages) {
    return commit.lineage() != null && owner == null && !lineages.ids().isEmpty();
  }

  private static String whichLineage(Set<String> ids) {
    return "%s write this branch (%s); name the refused job's with --lineage"
        .formatted(Words.count(ids.size(), "lineage"), Words.some(ids));
  }

  /** The rollback that took another writer's commit out may have been made for just that. */
  @Nullable
  private String foreignReturns(List<Snapshot> returning, @Nullable Long tip, Lineages lineages) {
    String owner = owner(lineages);
    return returning.stream()
        .filter(
            snapshot ->
                confirmedTip == null
                    && tip != null
                    && Snapshots.changesRows(snapshot)
                    && !Snapshots.isRepair(snapshot))
        .map(Commit::of)
        .filter(commit -> owner == null || !owner.equals(commit.lineage()))
        .findFirst()
        .map(
            commit ->
                mayBeTheOwners(commit, owner, lineages)
                    ? whichLineage(lineages.ids())
                    : "snapshot %s of another writer (%s) would come back; if it should, add --from %s"
                        .formatted(commit.snapshot(), commit.author(), tip))
        .orElse(null);
  }

  @Nullable
  private String unreadable(Branch branch) {
    Snapshot snapshot = branch.metadata().snapshot(target);
    try {
      Manifests.of(snapshot, branch.io());
      return null;
    } catch (RuntimeException e) {
      return "the manifest list of snapshot %s %s"
          .formatted(target, Manifests.diagnose(snapshot.manifestListLocation(), branch.io(), e));
    }
  }
}
