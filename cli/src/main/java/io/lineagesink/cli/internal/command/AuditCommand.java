package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Audit;
import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.Report;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description =
        "Find files that are listed twice or missing, unreadable snapshots, and gaps or repeats in"
            + " a lineage.",
    footer = {
      "  lineage-cli audit --catalog-file prod.properties db.orders",
      "  lineage-cli audit --catalog-file prod.properties db --listings-only --json"
    })
final class AuditCommand extends ReadCommand {
  @Mixin Threads threads = new Threads();

  @Option(
      names = "--listings-only",
      description =
          "Do not look for missing data and delete files, which takes a request for each.")
  boolean listingsOnly;

  @Override
  int threads() {
    return threads.checked();
  }

  @Override
  Report read(Tables tables, Branch branch, Workers workers) {
    return Audit.of(tables, branch, workers, !listingsOnly);
  }

  @Override
  List<String> limits() {
    String rows =
        "No data file was read: rows replayed into new files are beyond this audit (see `history`).";
    return listingsOnly ? List.of("Missing files were not looked for.", rows) : List.of(rows);
  }
}
