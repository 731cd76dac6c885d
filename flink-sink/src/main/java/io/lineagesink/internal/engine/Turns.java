package io.lineagesink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.lineagesink.internal.table.OpenTable;
import io.lineagesink.internal.table.TableSource;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.annotation.Nullable;

/**
 * Lets lanes work in turns: one branch of a table at a time, and as many tables as the throttle and
 * the heap allow. A turn lasts from a read to the read that proves the commit.
 */
final class Turns {
  /** A commit holds the JSON tree of the metadata, and the versions before and after it. */
  private static final int VERSIONS_IN_FLIGHT = 3;

  /** A table that was never read may be large, whatever the others are. */
  private static final long MIN_GUESS = 8 << 20;

  private static final long FIRST_GUESS = 32 << 20;

  /** Each takes a thread beyond the configured ones. */
  private static final int MAX_STALLED = 256;

  final Throttle throttle;

  private final OpenTables tables;
  private final Connections connections;
  private final long maxBytes;
  private final Set<Turn> waiting = new LinkedHashSet<>();
  private final Map<String, Turn> running = new HashMap<>();
  private int stalled;
  private long bytes;

  /** One lane's use of its table. */
  final class Turn {
    private final String name;
    private final Consumer<Turn> onStart;
    private final Runnable onBlocked;
    @Nullable private OpenTable table;
    @Nullable private TableSource source;
    private long reserved;
    private boolean counted = true;
    private boolean silent;

    private Turn(String name, Consumer<Turn> onStart, Runnable onBlocked) {
      this.name = name;
      this.onStart = onStart;
      this.onBlocked = onBlocked;
    }

    /** Whether it waits for another branch, whose request is taking long. */
    boolean isBlocked() {
      Turn ahead = running.get(name);
      return ahead != null && ahead.silent && waiting.contains(this);
    }

    void tellIfBlocked() {
      if (isBlocked()) {
        onBlocked.run();
      }
    }

    /** The turns that wait for this table. */
    List<Turn> behind() {
      return waiting.stream().filter(turn -> turn.name.equals(name)).toList();
    }

    OpenTable table() {
      return requireNonNull(table);
    }

    TableSource source() {
      return requireNonNull(source);
    }

    void reopen() {
      connections.reopen();
      connections.release(source());
      source = connections.lease();
    }

    /** A request has been answered, so the table's size may be known now. */
    void answered() {
      silent = false;
      tables.weigh(name, table());
      reserve(counted || tables.weight(name) != null ? cost(name) : 0);
    }

    /** A request is taking long, so others go on without waiting for this turn's place. */
    void stall() {
      silent = true;
      if (counted && stalled < MAX_STALLED) {
        counted = false;
        stalled++;
        reserve(tables.weight(name) == null ? 0 : reserved);
      }
    }

    void end() {
      tables.putBack(name, table());
      abandon();
    }

    /** Ends it while a thread is still stuck in the table, which nobody else may use then. */
    void abandon() {
      running.remove(name);
      connections.release(source());
      reserve(0);
      stalled -= counted ? 0 : 1;
    }

    private void reserve(long amount) {
      bytes += amount - reserved;
      reserved = amount;
    }
  }

  Turns(int threads, OpenTables tables, Connections connections, long maxBytes) {
    this.throttle = new Throttle(threads);
    this.tables = tables;
    this.connections = connections;
    this.maxBytes = maxBytes;
  }

  /** Queues for the table. The turn starts in {@link #admit}. */
  Turn ask(String table, Consumer<Turn> onStart, Runnable onBlocked) {
    Turn turn = new Turn(table, onStart, onBlocked);
    waiting.add(turn);
    return turn;
  }

  int active() {
    return running.size() - stalled;
  }

  /** Starts the turns that there is room for, in order. */
  void admit() {
    for (Iterator<Turn> queue = waiting.iterator();
        queue.hasNext() && active() < throttle.limit(); ) {
      Turn turn = queue.next();
      if (running.containsKey(turn.name)) {
        continue;
      }
      long cost = cost(turn.name);
      if (active() > 0 && bytes + cost > maxBytes) {
        return;
      }
      queue.remove();
      running.put(turn.name, turn);
      turn.reserve(cost);
      turn.table = tables.take(turn.name);
      turn.source = connections.lease();
      turn.onStart.accept(turn);
    }
  }

  private long cost(String table) {
    Long weight = tables.weight(table);
    if (weight != null) {
      return VERSIONS_IN_FLIGHT * weight;
    }
    long heaviest = VERSIONS_IN_FLIGHT * tables.heaviest();
    // One huge table must not make a thousand small ones take turns with each other.
    return heaviest == 0 ? FIRST_GUESS : Math.min(FIRST_GUESS, Math.max(MIN_GUESS, heaviest));
  }
}
