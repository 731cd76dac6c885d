package io.lineagesink.cli.internal.audit;

import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.output.Terminal;
import io.lineagesink.cli.internal.output.ToolException;
import io.lineagesink.cli.internal.output.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.annotation.Nullable;

/**
 * All that is wrong with one branch.
 *
 * @param snapshot the current snapshot when the audit began
 * @param filesChecked whether the storage was asked for each listed file
 */
public record Audit(
    String table,
    String branch,
    @Nullable String snapshot,
    long snapshots,
    long listings,
    boolean filesChecked,
    List<Finding> findings)
    implements Report {

  private static final int MAX_ROUNDS = 3;

  /** Audits the branch, and does so again if snapshot expiry removed files meanwhile. */
  public static Audit of(Tables tables, Branch start, Workers workers, boolean checkFiles) {
    Branch branch = start.existing();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Audit audit = once(branch, workers, checkFiles);
      if (!audit.has(Finding.Kind.MISSING_FILES) && !audit.has(Finding.Kind.UNREADABLE_SNAPSHOT)) {
        return audit;
      }
      Branch now = tables.load(branch.table(), branch.name()).existing();
      if (branch.snapshots().stream()
          .allMatch(it -> now.metadata().snapshot(it.snapshotId()) != null)) {
        return audit;
      }
      branch = now;
    }
    throw new ToolException(
        "Snapshots of " + branch + " expired during each of three audits: pause expiry for one");
  }

  private static Audit once(Branch branch, Workers workers, boolean checkFiles) {
    List<Finding> findings = new ArrayList<>();
    Inspection inspection;
    try (FileCheck files = new FileCheck(branch, workers.threads())) {
      inspection =
          new Inspector(workers, checkFiles ? files::check : (file, listing) -> {}).inspect(branch);
      findings.addAll(Duplicates.findings(inspection, branch.metadata()));
      findings.addAll(files.finish());
    }
    for (Inspection.Damage damage : inspection.damage()) {
      String message =
          "snapshot %s%s: %s"
              .formatted(
                  Words.some(damage.snapshots()),
                  damage.snapshots().contains(branch.tip()) ? " (current)" : "",
                  damage.reason());
      findings.add(
          new Finding(
              Finding.Kind.UNREADABLE_SNAPSHOT,
              message,
              Words.ids(damage.snapshots()),
              1,
              0,
              List.of(damage.path())));
    }
    findings.addAll(LineageCheck.findings(branch));
    return new Audit(
        branch.table().toString(),
        branch.name(),
        Objects.toString(branch.tip(), null),
        branch.snapshots().size(),
        inspection.listings(),
        checkFiles,
        findings);
  }

  private boolean has(Finding.Kind kind) {
    return findings.stream().anyMatch(finding -> finding.kind() == kind);
  }

  @Override
  public int exitStatus() {
    return findings.isEmpty() ? CLEAN : ATTENTION;
  }

  @Override
  public void print(Terminal terminal) {
    terminal.line(
        "%s (%s): %s (%s, %s)"
            .formatted(
                table,
                branch,
                findings.isEmpty() ? "clean" : Words.count(findings.size(), "finding"),
                Words.count(listings, "listing"),
                Words.count(snapshots, "snapshot")));
    Finding.print(findings, terminal);
    if (has(Finding.Kind.LISTED_AFTER_REMOVAL)) {
      terminal.line(
          "Pause snapshot expiry: it can delete a file that is listed after its removal.");
    }
    if (has(Finding.Kind.LISTED_TWICE)) {
      terminal.line("Run `repair` before compaction copies the surplus rows into new files.");
    }
  }
}
