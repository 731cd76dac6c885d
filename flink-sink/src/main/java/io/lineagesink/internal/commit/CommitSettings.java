package io.lineagesink.internal.commit;

import java.io.Serializable;
import java.time.Duration;
import java.util.Map;

/**
 * The committer's options, already validated.
 *
 * @param timeout how long one table may go without progress
 * @param acceptRewind the value of {@code lineage.accept-rewind}, or empty
 * @param abandonPending the value of {@code lineage.abandon-pending}, or empty
 */
public record CommitSettings(
    Duration timeout,
    Duration initialBackoff,
    Duration maxBackoff,
    int threads,
    String acceptRewind,
    String abandonPending,
    Map<String, String> snapshotProperties)
    implements Serializable {}
