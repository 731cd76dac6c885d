package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.change.Change;
import io.lineagesink.cli.internal.change.Repair;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "repair",
    description = "Remove the surplus listings of files in one commit. No file is deleted.",
    footer = {
      "  lineage-cli repair --catalog-file prod.properties db.orders",
      "  lineage-cli repair --catalog-file prod.properties db.orders --apply"
    })
final class RepairCommand extends WriteCommand {
  @Mixin Threads threads = new Threads();

  @Override
  int threads() {
    return threads.checked();
  }

  @Override
  Change change(Tables tables, Branch branch, Workers workers) {
    return new Repair(branch, workers);
  }
}
