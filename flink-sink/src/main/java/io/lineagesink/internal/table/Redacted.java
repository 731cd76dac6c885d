package io.lineagesink.internal.table;

import io.lineagesink.internal.protocol.Credentials;
import io.lineagesink.internal.protocol.Text;
import java.util.Arrays;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/** Stands in for an error whose text holds a URL with credentials, as the JDBC catalog's do. */
public final class Redacted extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_DEPTH = 16;

  private static final Pattern JDBC_URL = Pattern.compile("(?i)(" + Credentials.JDBC + ").+");

  private Redacted(Throwable error, int depth) {
    super(hide(error.toString()), depth < MAX_DEPTH ? copy(error.getCause(), depth + 1) : null);
    setStackTrace(error.getStackTrace());
  }

  /** One line about the error, for a log or a message. */
  public static String text(Throwable error) {
    return Text.plain(hide(error.toString()));
  }

  /** The error itself if it can be printed as it is, or else a copy that can. */
  @Nullable
  public static Throwable of(@Nullable Throwable error) {
    return reveals(error, 0) ? copy(error, 0) : error;
  }

  @Nullable
  private static Throwable copy(@Nullable Throwable error, int depth) {
    return error == null ? null : new Redacted(error, depth);
  }

  private static boolean reveals(@Nullable Throwable error, int depth) {
    return error != null
        && (depth > MAX_DEPTH
            || !hide(error.toString()).equals(error.toString())
            || reveals(error.getCause(), depth + 1)
            || Arrays.stream(error.getSuppressed()).anyMatch(other -> reveals(other, depth + 1)));
  }

  private static String hide(String text) {
    return Credentials.hideInUrls(JDBC_URL.matcher(text).replaceAll("$1" + Credentials.HIDDEN));
  }
}
