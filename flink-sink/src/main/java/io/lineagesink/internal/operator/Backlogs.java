package io.lineagesink.internal.operator;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.TargetState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The number and age of pending commits. The task thread changes it, and any thread reads it. */
final class Backlogs {
  /** By table, when this attempt first held each pending commit. */
  private Map<String, Map<Commit, Long>> heldSince = new HashMap<>();

  private final Map<String, Backlog> byTable = new ConcurrentHashMap<>();

  private record Commit(String branch, Stamp stamp) {
    static Commit of(Committable committable) {
      return new Commit(committable.target().branch(), committable.stamp());
    }
  }

  /** Some pending commits, and when this attempt first held the oldest of them. */
  record Backlog(int commits, long sinceNanos) {
    static final Backlog NONE = new Backlog(0, 0);

    Backlog plus(Backlog other) {
      boolean older = commits > 0 && (other.commits == 0 || sinceNanos - other.sinceNanos < 0);
      return new Backlog(commits + other.commits, older ? sinceNanos : other.sinceNanos);
    }

    long ageMillis(long nowNanos) {
      return commits == 0 ? 0 : TimeUnit.NANOSECONDS.toMillis(nowNanos - sinceNanos);
    }
  }

  /** Takes the pending commits from the state, and returns how many of them are new. */
  int update(List<TargetState> targets, long nowNanos) {
    int added = 0;
    Map<String, Map<Commit, Long>> next = new HashMap<>();
    for (TargetState state : targets) {
      String table = state.target().table();
      for (Committable committable : state.owed()) {
        Commit commit = Commit.of(committable);
        Long since = heldSince.getOrDefault(table, Map.of()).get(commit);
        added += since == null ? 1 : 0;
        next.computeIfAbsent(table, name -> new HashMap<>())
            .put(commit, since == null ? nowNanos : since);
      }
    }
    heldSince = next;
    byTable.keySet().retainAll(next.keySet());
    next.forEach(this::publish);
    return added;
  }

  /** Counts at once, so that one stuck table does not make all the others look stuck. */
  void settled(Committable committable) {
    String table = committable.target().table();
    Map<Commit, Long> commits = heldSince.get(table);
    if (commits != null) {
      commits.remove(Commit.of(committable));
      publish(table, commits);
    }
  }

  Backlog of(String table) {
    return byTable.getOrDefault(table, Backlog.NONE);
  }

  Backlog total() {
    return byTable.values().stream().reduce(Backlog.NONE, Backlog::plus);
  }

  private void publish(String table, Map<Commit, Long> commits) {
    byTable.put(
        table,
        commits.values().stream()
            .map(since -> new Backlog(1, since))
            .reduce(Backlog.NONE, Backlog::plus));
  }
}
