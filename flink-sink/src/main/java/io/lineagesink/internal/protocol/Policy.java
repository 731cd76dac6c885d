package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/**
 * What the user has chosen, as far as the protocol's rules depend on it.
 *
 * @param fixed null for the dynamic sink
 */
public record Policy(
    Committable.Mode mode,
    @Nullable FixedTarget fixed,
    TableFailure onTableFailure,
    RewindConsent rewind,
    AbandonConsent abandon,
    RetiredTables retired,
    boolean hasListener) {

  boolean holds() {
    return onTableFailure == TableFailure.HOLD;
  }
}
