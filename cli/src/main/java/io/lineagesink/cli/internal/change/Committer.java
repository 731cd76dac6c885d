package io.lineagesink.cli.internal.change;

import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.catalog.Tables;
import io.lineagesink.cli.internal.output.ToolException;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import javax.annotation.Nullable;
import org.apache.iceberg.TableMetadata;

/**
 * Carries out a change. The catalog's answer to a commit proves nothing, be it success or conflict:
 * only reading the table again does. No file is ever deleted, since a commit that seemed to fail
 * may have landed, or may still land.
 */
public final class Committer {
  /** Attempts that another writer's commit overtook. */
  private static final int MAX_CONFLICTS = 50;

  /** Attempts after which the table was unchanged, or could not be read. */
  private static final int MAX_FAILURES = 5;

  private final Tables tables;
  private final Change change;
  private int conflicts;
  private int failures;
  @Nullable private RuntimeException lastError;

  private Committer(Tables tables, Change change) {
    this.tables = tables;
    this.change = change;
  }

  public static Result show(Branch branch, Change change) {
    Plan plan = change.plan(branch);
    return Result.of(branch, plan, plan.outcome());
  }

  public static Result apply(Tables tables, Branch branch, Change change) {
    return new Committer(tables, change).run(branch);
  }

  private Result run(Branch start) {
    Branch inspected = start;
    while (true) {
      Plan plan = change.plan(inspected);
      if (plan.update() == null) {
        return Result.of(inspected, plan, plan.outcome());
      }
      TableMetadata updated = plan.update().get();
      try {
        lastError = null;
        inspected.operations().commit(inspected.metadata(), updated);
      } catch (RuntimeException e) {
        lastError = e;
        pause();
      }
      Branch now = reload(inspected);
      if (!Objects.equals(now.metadata().uuid(), start.metadata().uuid())) {
        Plan replaced = Plan.refuse("the table was replaced meanwhile", plan.details());
        return Result.of(inspected, replaced, replaced.outcome());
      }
      if (change.landed(now)) {
        return Result.of(inspected, plan, Plan.Outcome.APPLIED);
      }
      boolean moved =
          !Objects.equals(
              now.metadata().metadataFileLocation(), inspected.metadata().metadataFileLocation());
      if (moved ? ++conflicts >= MAX_CONFLICTS : ++failures >= MAX_FAILURES) {
        throw giveUp(
            inspected,
            moved ? "other writers came first " + conflicts + " times" : "it did not land");
      }
      inspected = now;
    }
  }

  private Branch reload(Branch branch) {
    while (true) {
      try {
        return tables.load(branch.table(), branch.name());
      } catch (ToolException e) {
        lastError = e;
        if (++failures >= MAX_FAILURES) {
          throw giveUp(branch, "the table cannot be read");
        }
        pause();
      }
    }
  }

  /** Short and random after a conflict, to fall between a job's commits; longer after failures. */
  private void pause() {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(100) + 100 * ((1L << failures) - 1));
    } catch (InterruptedException e) {
      throw ToolException.interrupted(e);
    }
  }

  private ToolException giveUp(Branch branch, String why) {
    String message =
        "The commit to %s is not confirmed (%s); it is safe to run this command again"
            .formatted(branch, why);
    return lastError == null ? new ToolException(message) : new ToolException(message, lastError);
  }
}
