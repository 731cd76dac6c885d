package io.lineagesink.internal.commit;

import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** Sorts the errors of catalogs. They steer waits and messages, never an outcome. */
final class Errors {
  private static final int MAX_CAUSES = 16;
  private static final Pattern THROTTLING =
      Pattern.compile(
          "(?i)code: 429|service failed: 503|too many requests|throttl|rate exceeded|slow ?down");

  private Errors() {}

  static boolean isConflict(@Nullable Throwable error) {
    return error instanceof CommitFailedException;
  }

  static boolean isForbidden(@Nullable Throwable error) {
    return anyCause(error, ForbiddenException.class::isInstance);
  }

  static boolean isThrottling(@Nullable Throwable error) {
    return anyCause(
        error,
        cause ->
            cause instanceof ServiceUnavailableException
                || THROTTLING.matcher(cause.toString()).find());
  }

  private static boolean anyCause(@Nullable Throwable error, Predicate<Throwable> test) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(test);
  }
}
