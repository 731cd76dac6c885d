package io.lineagesink.cli.internal.change;

import io.lineagesink.cli.internal.catalog.Branch;

/** One run of a command that writes. It is planned again whenever the table has moved on. */
public interface Change {
  Plan plan(Branch branch);

  /** Whether this newer version of the table holds the commit. */
  boolean landed(Branch branch);
}
