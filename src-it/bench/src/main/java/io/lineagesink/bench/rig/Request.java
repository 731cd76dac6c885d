package io.lineagesink.bench.rig;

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

    static Side ofThisThread() {
      String task = Thread.currentThread().getName();
      boolean writer =
          task.contains("Source") || task.contains("Updater") || task.contains("Writer");
      return writer ? WRITER : COMMITTER;
    }
  }
}
