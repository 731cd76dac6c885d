package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.change.Change;
import io.lineagesink.cli.internal.change.Rewind;
import javax.annotation.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rewind",
    description =
        "Set a branch to the snapshot that a refusal names, unless another writer would lose data.",
    footer = {
      "  After \"set db.orders (main) to snapshot 4711\", stop the lineage's jobs, then:",
      "  lineage-cli rewind --catalog-file prod.properties db.orders --to 4711",
      "  lineage-cli rewind --catalog-file prod.properties db.orders --to 4711 --apply"
    })
final class RewindCommand extends WriteCommand {
  @Option(
      names = "--to",
      required = true,
      paramLabel = "SNAPSHOT",
      description = "The snapshot that the refusal names.")
  long target;

  @Option(
      names = "--lineage",
      paramLabel = "ID",
      description = "The refused job's lineage. Needed if several write the branch.")
  @Nullable
  String lineage;

  @Option(
      names = "--from",
      paramLabel = "SNAPSHOT",
      description = "Refuse unless this is the current snapshot. Needed to repeat a rewind.")
  @Nullable
  Long from;

  @Override
  Change change(Tables tables, Branch branch, Workers workers) {
    return new Rewind(branch, target, lineage, from);
  }
}
