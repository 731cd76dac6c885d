package io.lineagesink.bench.rig;

import java.util.regex.Pattern;

/** One round trip about the table or file at {@code path}, which uploads this many bytes. */
public record Request(Kind kind, Side side, String path, long bytes) {
  /** {@return the size of the manifest that it uploads, or 0} */
  public long manifestBytes() {
    return path.endsWith(".avro") && !path.contains("/snap-") ? bytes : 0;
  }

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
    DATA_CHECK,
    /** The upload of a data file. */
    UPLOAD;

    boolean atCatalog() {
      return this == LOAD || this == COMMIT;
    }
  }

  /** Who asks. */
  public enum Side {
    /** The tasks up to and including the writers. */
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
