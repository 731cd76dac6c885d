package io.lineagesink.internal.engine;

import io.lineagesink.internal.table.Redacted;
import io.lineagesink.internal.table.TableSource;
import java.io.IOException;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connection to the catalog that all tables share. When a table needs it opened anew, the old
 * one is closed only after its last user, so that no other table's commit is cut off.
 */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  private final Supplier<TableSource> factory;
  private final Machine machine;
  private final Duration minAge;
  private final IdentityHashMap<TableSource, Integer> users = new IdentityHashMap<>();
  private TableSource current;
  @Nullable private Long reopened;

  /** A connection younger than the age is new enough: a thousand tables may ask at once. */
  Connections(Supplier<TableSource> factory, Machine machine, Duration minAge) {
    this.factory = factory;
    this.machine = machine;
    this.minAge = minAge;
    this.current = factory.get();
    users.put(current, 1);
  }

  TableSource lease() {
    users.merge(current, 1, Integer::sum);
    return current;
  }

  void release(TableSource source) {
    if (users.merge(source, -1, Integer::sum) == 0) {
      machine.call(() -> close(source), users::remove);
    }
  }

  void reopen() {
    long now = machine.nanoTime();
    if (reopened == null || now - reopened >= minAge.toNanos()) {
      TableSource old = current;
      current = factory.get();
      users.put(current, 1);
      reopened = now;
      release(old);
    }
  }

  /** The work of closing every connection, for any thread. */
  Runnable closer() {
    List<TableSource> open = List.copyOf(users.keySet());
    return () -> open.forEach(Connections::close);
  }

  private static TableSource close(TableSource source) {
    try {
      source.close();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot close the catalog: {}", Redacted.text(e));
    }
    return source;
  }
}
