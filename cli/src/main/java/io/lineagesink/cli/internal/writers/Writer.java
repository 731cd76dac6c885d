package io.lineagesink.cli.internal.writers;

import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Target;

/** A lineage, and the name under which it writes a branch. */
public record Writer(Lineage lineage, Target target) {}
