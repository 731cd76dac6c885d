package io.lineagesink.cli.internal.change;

import io.lineagesink.cli.internal.audit.Duplicates;
import io.lineagesink.cli.internal.audit.Finding;
import io.lineagesink.cli.internal.audit.Inspection;
import io.lineagesink.cli.internal.audit.Inspector;
import io.lineagesink.cli.internal.audit.Listing;
import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.output.Terminal;
import io.lineagesink.cli.internal.output.Words;
import io.lineagesink.internal.protocol.Ancestry;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Removes every listing of a file but its first, in one commit. */
public final class Repair implements Change {
  private static final int MAX_FORMAT_VERSION = 3;

  private final Workers workers;
  private final Inspector inspector;
  // One ID for every attempt, so that an attempt that lands late is still recognized.
  private final long snapshotId;
  private final RepairSnapshot snapshot;

  /** What is listed twice, and how much of it goes. */
  public record Details(long surplusListings, long surplusRows, List<Finding> findings)
      implements Report {
    @Override
    public void print(Terminal terminal) {
      Finding.print(findings, terminal);
    }
  }

  public Repair(Branch branch, Workers workers) {
    this.workers = workers;
    this.inspector = new Inspector(workers, (file, listing) -> {});
    this.snapshotId = branch.operations().newSnapshotId();
    this.snapshot = new RepairSnapshot(snapshotId, workers);
  }

  @Override
  public Plan plan(Branch branch) {
    Inspection inspection = inspector.inspect(branch.existing());
    List<Listing> surplus =
        inspection.repeats().stream().flatMap(repeat -> repeat.surplus().stream()).toList();
    long rows = surplus.stream().filter(Listing::isData).mapToLong(Listing::rows).sum();
    List<Finding> findings = Duplicates.findings(inspection, branch.metadata());
    Details details = new Details(surplus.size(), rows, findings);

    String obstacle = new Proof(branch, inspection, findings, workers).obstacle();
    if (obstacle != null) {
      return Plan.refuse(obstacle, details);
    } else if (surplus.isEmpty()) {
      return Plan.nothing("no file is listed twice", details);
    } else if (branch.metadata().formatVersion() > MAX_FORMAT_VERSION) {
      return Plan.refuse("only tables of format versions 1 to 3 can be repaired", details);
    } else if (branch.metadata().properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      return Plan.refuse(
          "the table is encrypted, and the repair's manifests would not be", details);
    }
    String message =
        "remove %s with %s, and keep every file"
            .formatted(Words.count(surplus.size(), "surplus listing"), Words.count(rows, "row"));
    if (surplus.stream().anyMatch(listing -> listing.content() == FileContent.EQUALITY_DELETES)) {
      // Iceberg lets such a compaction commit after the repair, without the rows that were hidden.
      message +=
          ". No compaction or update may be running: one that has read the surplus deletes would lose rows";
    }
    return Plan.of(
        message,
        details,
        () ->
            TableMetadata.buildFrom(branch.metadata())
                .setBranchSnapshot(
                    snapshot.without(surplus, inspection.manifests(), branch), branch.name())
                .build());
  }

  @Override
  public boolean landed(Branch branch) {
    return Ancestry.ids(branch.metadata(), branch.tip()).contains(snapshotId);
  }
}
