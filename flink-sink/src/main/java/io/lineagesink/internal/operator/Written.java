package io.lineagesink.internal.operator;

import io.lineagesink.internal.lineage.PendingFile;
import io.lineagesink.internal.lineage.Target;
import java.util.List;

/** The files that one writer flushed for one target. */
public record Written(Target target, List<PendingFile> files) {}
