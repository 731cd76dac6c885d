package io.lineagesink.cli.internal.writers;

import com.fasterxml.jackson.annotation.JsonValue;
import io.lineagesink.cli.internal.output.Words;

/** Something about a commit that an operator should notice. */
public record Mark(Kind kind, String detail) {
  /** The labels of these are part of the JSON. */
  public enum Kind {
    RESTORE,
    TAKEOVER,
    ROLLBACK,
    REPEAT,
    GAP,
    REPLAY,
    TWIN,
    REPAIR,
    DAMAGED;

    @JsonValue
    public String label() {
      return Words.label(this);
    }
  }

  @Override
  public String toString() {
    return kind.name() + ": " + detail;
  }
}
