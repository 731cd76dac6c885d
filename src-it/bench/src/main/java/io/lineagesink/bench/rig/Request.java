package io.lineagesink.bench.rig;

import java.util.regex.Pattern;

/** One round trip to the catalog or the file store, about the table or file at {@code path}. */
public record Request(Kind kind, Side side, String path) {
  /** What is asked. */
  public enum Kind {
    LOAD,
    COMMIT,
    CREATE,
    OPEN,
    LENGTH,
    EXISTS,
    DELETE,
    /** Whether a data file exists. Like all I/O on data files, it is left out of the totals. */
    DATA_CHECK;

    boolean atCatalog() {
      return this == LOAD || this == COMMIT;
    }
  }

  /** Who asks. */
  public enum Side {
    /** The tasks up to and including the writers, which are the same code in both sinks. */
    WRITER,
    /** Everything after the writers, with the thread pools that it uses. */
    COMMITTER;

    // Our sink makes the writers' catalog calls on threads named lineage-catalog.
    private static final Pattern WRITER_THREAD =
        Pattern.compile("Source|Updater|Writer|^lineage-catalog");

    static Side ofThisThread() {
      return WRITER_THREAD.matcher(Thread.currentThread().getName()).find() ? WRITER : COMMITTER;
    }
  }
}
