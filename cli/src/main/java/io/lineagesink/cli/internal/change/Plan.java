package io.lineagesink.cli.internal.change;

import com.fasterxml.jackson.annotation.JsonValue;
import io.lineagesink.cli.internal.output.Report;
import io.lineagesink.cli.internal.output.Words;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.TableMetadata;

/**
 * What a change would do to one version of a table.
 *
 * @param message the reason for a refusal; otherwise what is to be done, or why nothing is
 * @param update builds the new metadata. It may write files, so it runs only under --apply.
 */
public record Plan(
    Outcome outcome, String message, Report details, @Nullable Supplier<TableMetadata> update) {

  /** The labels of these are part of the JSON. */
  public enum Outcome {
    NOTHING_TO_DO,
    PLANNED,
    REFUSED,
    APPLIED;

    @JsonValue
    public String label() {
      return Words.label(this);
    }
  }

  static Plan nothing(String message, Report details) {
    return new Plan(Outcome.NOTHING_TO_DO, message, details, null);
  }

  static Plan refuse(String reason, Report details) {
    return new Plan(Outcome.REFUSED, reason, details, null);
  }

  static Plan of(String message, Report details, Supplier<TableMetadata> update) {
    return new Plan(Outcome.PLANNED, message, details, update);
  }
}
