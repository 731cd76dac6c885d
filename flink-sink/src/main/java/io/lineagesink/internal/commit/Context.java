package io.lineagesink.internal.commit;

/** What all the work of one committer shares. */
record Context(
    CommitSettings settings,
    Machine machine,
    CommitEvents events,
    Throttle throttle,
    OpenTables tables) {}
