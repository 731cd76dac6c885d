package io.lineagesink.cli.internal.writers;

import io.lineagesink.internal.lineage.Lineage;
import io.lineagesink.internal.lineage.Target;

/** A lineage, and the name under which it writes a branch. */
public record Writer(Lineage lineage, Target target) {}
