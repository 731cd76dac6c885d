package io.lineagesink.internal.protocol;

import java.util.List;

/** The files that one writer flushed for one target. */
public record Written(Target target, List<PendingFile> files) {}
