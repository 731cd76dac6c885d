package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.change.Change;
import io.lineagesink.cli.internal.change.Forget;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "forget",
    description = "Remove the receipt of a lineage whose job will never be restored.",
    footer = {
      "  lineage-cli forget --catalog-file prod.properties db.t --lineage 5f1c02aa",
      "  lineage-cli forget --catalog-file prod.properties db.t --lineage 5f1c02aa \\",
      "    --apply"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ForgetCommand extends WriteCommand {
  @Option(
      names = "--lineage",
      required = true,
      paramLabel = "ID",
      description =
          "The lineage, or its first 8 digits; or the property name of a damaged receipt.")
  String lineage;

  @Override
  Change change(Tables tables, Branch branch, Workers workers) {
    return new Forget(tables, branch, lineage);
  }
}
