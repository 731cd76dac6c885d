package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.writers.Status;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "List the lineages and stock writers of a table, and how far each has come.",
    footer = {
      "  lineage-cli status --catalog-file prod.properties db.orders",
      "  lineage-cli status --catalog type=hadoop --catalog warehouse=/data db --json"
    })
final class StatusCommand extends ReadCommand {
  @Override
  Report read(Tables tables, Branch branch, Workers workers) {
    return Status.of(branch);
  }
}
