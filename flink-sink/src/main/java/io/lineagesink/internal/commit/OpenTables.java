package io.lineagesink.internal.commit;

import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps tables open between checkpoints, as far as the heap allows. */
final class OpenTables {
  private static final int MAX_TABLES = 20_000;

  private final TableSource source;
  private final CommitEvents events;
  private final Map<String, SoftReference<OpenTable>> open = new LinkedHashMap<>(16, 0.75f, true);

  OpenTables(TableSource source, CommitEvents events) {
    this.source = source;
    this.events = events;
  }

  synchronized OpenTable get(String name) {
    SoftReference<OpenTable> kept = open.get(name);
    OpenTable table = kept == null ? null : kept.get();
    if (table == null) {
      table = new OpenTable(name, source, events);
      open.put(name, new SoftReference<>(table));
    }
    if (open.size() > MAX_TABLES) {
      open.remove(open.keySet().iterator().next());
    }
    return table;
  }
}
