package io.lineagesink.internal.write;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.protocol.Text;

/** A record that its table cannot take. The text never holds a row's values. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadRecord(String cause) {
    super(cause);
  }

  BadRecord(String column, String cause) {
    super("column " + Text.excerpt(column) + " " + cause);
  }

  /** The refusal that stops the job. */
  CommitRefusedException stop(String table) {
    return new CommitRefusedException(
        ("Cannot write a record to %s: %s. No checkpoint holds the record, and nothing is lost."
                + " Change the table, or mend or filter such records, and restore the job from its"
                + " last checkpoint.")
            .formatted(Text.excerpt(table), getMessage()));
  }
}
