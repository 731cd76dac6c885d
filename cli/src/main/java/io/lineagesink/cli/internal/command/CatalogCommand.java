package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.CatalogConfig;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.ToolException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.annotation.Nullable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** What every command that opens a catalog takes. */
@Command(footerHeading = Tool.EXAMPLES, sortOptions = false, sortSynopsis = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class CatalogCommand implements Callable<Integer> {
  @ParentCommand Tool tool;

  @Option(
      names = "--catalog",
      paramLabel = "KEY=VALUE",
      description =
          "An Iceberg catalog property, such as type, uri or warehouse, or the catalog's name. Repeats.")
  List<String> properties = new ArrayList<>();

  @Option(
      names = "--catalog-file",
      paramLabel = "FILE",
      description =
          "A properties file with the same keys, which keeps secrets off the command line.")
  @Nullable
  Path file;

  @Option(names = "--branch", paramLabel = "NAME", description = "The branch. Default: main.")
  String branchName = SnapshotRef.MAIN_BRANCH;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  boolean json;

  /** The table or namespace as it was typed. */
  abstract String name();

  abstract int run(Tables tables, TableIdentifier name, Workers workers);

  int threads() {
    return Threads.DEFAULT;
  }

  @Override
  public final Integer call() {
    Map<String, String> config = CatalogConfig.read(file, properties, tool.terminal);
    if (name().contains("=")) {
      // It is not shown, as it may be a secret.
      throw new ToolException("Name a table, and put --catalog before each property");
    }
    TableIdentifier name = Tables.identifier(name());
    try (Workers workers = new Workers(threads(), tool.terminal.progress());
        Tables tables = Tables.open(config)) {
      return run(tables, tables.resolve(name), workers);
    }
  }
}
