package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.writers.History;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "history",
    description =
        "Show the snapshots by writer, marking restores, takeovers, rollbacks and repeats.",
    footer = {
      "  lineage-cli history --catalog-file prod.properties db.orders",
      "  lineage-cli history --catalog-file prod.properties db.orders --all"
    })
final class HistoryCommand extends ReadCommand {
  @Option(names = "--all", description = "Do not fold long stretches of ordinary commits.")
  boolean all;

  @Override
  Report read(Tables tables, Branch branch, Workers workers) {
    return History.of(branch, !all);
  }
}
