package io.lineagesink.internal.protocol;

import java.util.List;

/**
 * The files that one writer flushed for one target.
 *
 * @param tableUuid of the table that they were written for, so that a barrier needs no catalog
 */
public record Written(Target target, String tableUuid, List<PendingFile> files) {}
