package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.output.ToolException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Parameters;

/** A command that only reads, and so takes a table or a whole namespace. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class ReadCommand extends CatalogCommand {
  @Parameters(
      paramLabel = "TABLE",
      description = "A table, as db.table; or a namespace, for all its tables.")
  String tableOrNamespace;

  /** Stands in a namespace's JSON for a table that could not be read. */
  record Failure(String table, String error) {}

  abstract Report read(Tables tables, Branch branch, Workers workers);

  /** What the command cannot see, to be said after its results. */
  List<String> limits() {
    return List.of();
  }

  @Override
  final String name() {
    return tableOrNamespace;
  }

  @Override
  final int run(Tables tables, TableIdentifier name, Workers workers) {
    List<Report> reports = new ArrayList<>();
    List<Failure> failures = new ArrayList<>();
    Branch single = name.hasNamespace() ? tables.find(name, branchName) : null;
    if (single != null) {
      add(read(tables, single, workers), reports);
    } else {
      List<TableIdentifier> names = tables.list(name);
      for (TableIdentifier table : names) {
        // One broken table must not hide the others.
        try {
          Branch branch = tables.find(table, branchName);
          if (branch != null && branch.exists()) {
            add(read(tables, branch, workers), reports);
          }
        } catch (RuntimeException e) {
          tool.fail(e);
          failures.add(new Failure(table.toString(), tool.terminal.describe(e)));
        }
      }
      if (reports.isEmpty() && failures.isEmpty()) {
        // A clean result for nothing at all would reassure a script with a mistyped name.
        throw new ToolException(
            names.isEmpty()
                ? "The namespace " + name + " has no tables"
                : "Invalid --branch: " + branchName + " (no table in " + name + " has it)");
      }
    }
    if (json) {
      tool.terminal.json(new Reports(reports, failures, limits()));
    } else {
      limits().forEach(tool.terminal::line);
    }
    return failures.isEmpty()
        ? reports.stream().mapToInt(Report::exitStatus).max().orElse(Report.CLEAN)
        : Report.ERROR;
  }

  /** The JSON of every command that reads. */
  record Reports(List<Report> tables, List<Failure> errors, List<String> limits) {}

  private void add(Report report, List<Report> reports) {
    reports.add(report);
    if (!json) {
      report.print(tool.terminal);
      tool.terminal.raw().flush();
    }
  }
}
