package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/** Event-time watermarks, where null is none. */
public final class Watermarks {
  private Watermarks() {}

  @Nullable
  public static Long later(@Nullable Long one, @Nullable Long other) {
    if (one == null || other == null) {
      return one == null ? other : one;
    }
    return Math.max(one, other);
  }
}
