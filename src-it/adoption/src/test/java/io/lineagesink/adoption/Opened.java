package io.lineagesink.adoption;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.CatalogProperties;

/** The catalogs and FileIOs of one warehouse that are open, and the threads that opened them. */
final class Opened {
  private static final Map<String, Opened> BY_WAREHOUSE = new ConcurrentHashMap<>();

  private final List<Entry> entries = new CopyOnWriteArrayList<>();

  record Entry(Class<?> type, String thread, AtomicBoolean closed) {}

  static Opened in(Map<String, String> catalogProperties) {
    return BY_WAREHOUSE.computeIfAbsent(
        catalogProperties.get(CatalogProperties.WAREHOUSE_LOCATION), location -> new Opened());
  }

  /** Returns the flag to set when the resource is closed. */
  AtomicBoolean add(Class<?> type) {
    Entry entry = new Entry(type, Thread.currentThread().getName(), new AtomicBoolean());
    entries.add(entry);
    return entry.closed();
  }

  /** All that were ever opened by a thread of such a name. */
  List<Entry> by(String threadPrefix) {
    return entries.stream().filter(entry -> entry.thread().startsWith(threadPrefix)).toList();
  }
}
