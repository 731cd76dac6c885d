package io.lineagesink.bench.rig;

import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A reference that survives serialization within one JVM, so that tasks reach the benchmark. */
record Handle<T>(Class<T> type, UUID id) implements Serializable {
  private static final Map<UUID, Object> OBJECTS = new ConcurrentHashMap<>();

  static <T> Handle<T> of(Class<T> type, T object) {
    UUID id = UUID.randomUUID();
    OBJECTS.put(id, object);
    return new Handle<>(type, id);
  }

  T get() {
    return type.cast(Objects.requireNonNull(OBJECTS.get(id), "The handle was released"));
  }

  void release() {
    OBJECTS.remove(id);
  }
}
