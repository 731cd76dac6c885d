package io.lineagesink.internal.write;

import io.lineagesink.api.CommitRefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;

/**
 * Finds which changes of a checkpoint count: for each key at most one row and one delete.
 *
 * <p>Only the keys are regrouped, by hash, so that one group at a time fits in memory. The rows
 * stay in their order of arrival, in which they compress best.
 */
final class Collapse {
  /** The scope of a change that means its key in every partition. */
  static final int WHOLE_KEY = 0;

  private static final int GROUPS = 256;
  private static final int BYTES_PER_KEY = 160;
  private static final int NONE = -1;

  private final Budget budget;
  private final Spool[] groups = new Spool[GROUPS];
  private final int[] counts = new int[GROUPS];
  private final Bytes entry = new Bytes();
  private final Slice key = new Slice();
  private final List<Map<Integer, Slice>> scopes = new ArrayList<>(List.of(Map.of()));
  private int changes;

  /**
   * The numbers of the changes whose row is written, and of those whose key is deleted.
   *
   * @param repeats by key space, the inserts that replaced a row
   */
  record Result(BitSet rows, BitSet deletes, Map<Integer, Long> repeats) {}

  /** What is left of a key within one scope. */
  private static final class Remains {
    final int scope;
    final int specId;
    @Nullable final Remains next;
    int row = NONE;
    int delete = NONE;

    Remains(int scope, int specId, @Nullable Remains next) {
      this.scope = scope;
      this.specId = specId;
      this.next = next;
    }
  }

  Collapse(Budget budget, SpillFile disk) {
    this.budget = budget;
    Arrays.setAll(groups, i -> new Spool(budget, disk));
  }

  /** Numbers a partition, whose rows all have these values outside their key, by field ID. */
  int newScope(Map<Integer, Slice> values) {
    scopes.add(values);
    return scopes.size() - 1;
  }

  /**
   * Returns the change's number.
   *
   * @param space tells tables, branches and sets of key columns apart
   * @param scope tells partitions apart, where a key may live in several
   */
  int add(int space, int scope, int specId, Change change) {
    if (changes == Integer.MAX_VALUE) {
      throw new CommitRefusedException(
          ("A writer got more than %d keyed changes between two checkpoints. Nothing is lost."
                  + " Checkpoint more often, or use more writers.")
              .formatted(Integer.MAX_VALUE));
    }
    entry.clear();
    int begin = entry.begin();
    entry.putNumber(space);
    change.key.appendTo(entry);
    entry.end(begin);
    entry.putByte(change.action);
    entry.putNumber(changes);
    entry.putNumber(scope);
    entry.putNumber(specId);
    int group = change.key.hash(space + 2) % GROUPS;
    groups[group].add(entry);
    counts[group]++;
    return changes++;
  }

  void spill() throws IOException {
    for (Spool group : groups) {
      group.spill();
    }
  }

  /** Also starts over. */
  Result finish() throws IOException {
    Result result = new Result(new BitSet(changes), new BitSet(changes), new HashMap<>());
    long room = budget.total() / 4;
    for (int group = 0; group < GROUPS; group++) {
      if (counts[group] > 0) {
        // A group of too many keys is read several times, each time for a share of them.
        int passes = 1;
        for (int pass = 0; pass < passes; pass++) {
          if (!collapse(groups[group], pass, passes, room, result, passes == 1)) {
            passes =
                (int) (((long) counts[group] * BYTES_PER_KEY + groups[group].size()) / room) + 2;
            pass = -1;
          }
        }
        groups[group].clear();
        counts[group] = 0;
      }
    }
    changes = 0;
    scopes.subList(1, scopes.size()).clear();
    return result;
  }

  /** Returns false, with the result untouched, if it may give up and the keys exceed the room. */
  private boolean collapse(
      Spool group, int pass, int passes, long room, Result result, boolean mayGiveUp)
      throws IOException {
    Map<Slice, Remains> keys = new HashMap<>();
    Map<Integer, Long> repeats = new HashMap<>();
    long[] used = {0};
    group.read(
        in -> {
          while (in.hasMore() && !(mayGiveUp && used[0] > room)) {
            in.getSection(key);
            byte action = in.getByte();
            int number = in.getInt();
            int scope = in.getInt();
            int specId = in.getInt();
            if (passes == 1 || key.hash(-1) % passes == pass) {
              Remains first = keys.get(key);
              Remains own = supersede(first, action, scope, specId, repeats);
              if (own == null) {
                own = new Remains(scope, specId, first);
                keys.put(key.copy(), own);
                used[0] += BYTES_PER_KEY + key.length();
              }
              own.row = action == Change.DELETE ? NONE : number;
              own.delete = action == Change.INSERT ? own.delete : number;
            }
          }
        });
    if (mayGiveUp && used[0] > room) {
      return false;
    }
    repeats.forEach((space, count) -> result.repeats().merge(space, count, Long::sum));
    keys.values().forEach(first -> keep(first, result));
    return true;
  }

  /** Drops the rows that a change replaces, and returns what remains in its own scope, if any. */
  @Nullable
  private Remains supersede(
      @Nullable Remains first, byte action, int scope, int specId, Map<Integer, Long> repeats) {
    Remains own = null;
    for (Remains other = first; other != null; other = other.next) {
      if (other.scope == scope) {
        own = other;
      }
      // Two partitions of one spec hold different rows. Those of two specs may.
      if (other.scope == scope || (other.specId != specId && !differ(other.scope, scope))) {
        if (action == Change.INSERT && other.row != NONE) {
          repeats.merge(key.cursor().getInt(), 1L, Long::sum);
        }
        other.row = NONE;
      }
    }
    return own;
  }

  private boolean differ(int scope, int other) {
    Map<Integer, Slice> values = scopes.get(other);
    return scopes.get(scope).entrySet().stream()
        .anyMatch(own -> !own.getValue().equals(values.getOrDefault(own.getKey(), own.getValue())));
  }

  private static void keep(Remains first, Result result) {
    for (Remains remains = first; remains != null; remains = remains.next) {
      if (remains.row != NONE) {
        result.rows().set(remains.row);
      }
      if (remains.delete != NONE) {
        result.deletes().set(remains.delete);
      }
    }
  }
}
