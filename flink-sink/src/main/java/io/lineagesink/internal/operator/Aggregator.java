package io.lineagesink.internal.operator;

import static java.util.Objects.requireNonNull;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Written;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.annotation.Nullable;

/** Buffers write results, and at each barrier seals them into stamped committables. */
public final class Aggregator {
  private final Ledger ledger;
  private final Run run;
  private final Committable.Mode mode;

  /** By target, then by the checkpoint ID that the writer flushed for. */
  private final Map<Target, NavigableMap<Long, List<PendingFile>>> buffered = new TreeMap<>();

  public Aggregator(Ledger ledger, Run run, Committable.Mode mode) {
    this.ledger = ledger;
    this.run = run;
    this.mode = mode;
  }

  public void add(Written written, long writerCheckpointId) {
    // Before a checkpoint holds them: an overwrite would leave the deletes out.
    if (mode == Committable.Mode.OVERWRITE
        && !written.files().stream().allMatch(PendingFile::isData)) {
      throw new CommitRefusedException(
          ("Cannot overwrite %s: the input deletes or repeats a key, and an overwrite cannot hold"
                  + " deletes. No checkpoint holds these rows. Write each key once, or upsert"
                  + " instead of overwriting.")
              .formatted(written.target()));
    }
    if (!written.files().isEmpty()) {
      buffered
          .computeIfAbsent(written.target(), target -> new TreeMap<>())
          .computeIfAbsent(writerCheckpointId, id -> new ArrayList<>())
          .addAll(written.files());
    }
  }

  /** The targets with unsealed files. The ledger must hold their table UUIDs before the seal. */
  public List<Target> targets() {
    return List.copyOf(buffered.keySet());
  }

  /** Seals what came before the barrier of this checkpoint. */
  public void seal(long checkpointId, @Nullable Long watermark) {
    seal(checkpointId, watermark, target -> run.id());
  }

  /** Seals the rest, for a job without checkpoints whose input has ended. */
  public void sealLast(@Nullable Long watermark) {
    long label = buffered.values().stream().mapToLong(NavigableMap::lastKey).max().orElse(0);
    seal(label, watermark, target -> run.finalRun(rowCount(target)));
  }

  /** All rows that this attempt has written to the target: without checkpoints, none has left. */
  private long rowCount(Target target) {
    Stream<PendingFile> sealed =
        requireNonNull(ledger.get(target)).pending().stream().flatMap(c -> c.files().stream());
    Stream<PendingFile> unsealed =
        requireNonNull(buffered.get(target)).values().stream().flatMap(List::stream);
    return Stream.concat(sealed, unsealed)
        .filter(PendingFile::isData)
        .mapToLong(PendingFile::rowCount)
        .sum();
  }

  private void seal(long checkpointId, @Nullable Long watermark, Function<Target, String> lastRun) {
    Long before = ledger.watermark();
    ledger.advanceWatermark(watermark);
    buffered.forEach(
        (target, flushes) -> {
          TargetState state = requireNonNull(ledger.get(target), "The table's UUID is not pinned");
          List<Committable> pending = new ArrayList<>(state.pending());
          Stamp predecessor = state.lastIssued();
          for (Iterator<List<PendingFile>> groups = groups(flushes).iterator();
              groups.hasNext(); ) {
            List<PendingFile> files = groups.next();
            // Only the last group completes the rows up to this barrier.
            boolean last = !groups.hasNext();
            Stamp stamp =
                new Stamp(
                    last ? lastRun.apply(target) : run.id(), Stamp.sequenceOf(predecessor) + 1);
            pending.add(
                new Committable(
                    ledger.lineage(),
                    target,
                    ledger.epoch(),
                    stamp,
                    predecessor,
                    checkpointId,
                    last ? ledger.watermark() : before,
                    mode,
                    files));
            predecessor = stamp;
          }
          ledger.put(state.withPending(pending));
        });
    buffered.clear();
  }

  /**
   * After an aborted checkpoint, several flushes arrive together. Equality deletes do not apply
   * within one snapshot, so a flush with deletes gets its own. The others are merged, which also
   * keeps one flush of an overwrite from replacing another.
   */
  private static List<List<PendingFile>> groups(NavigableMap<Long, List<PendingFile>> flushes) {
    List<List<PendingFile>> groups = new ArrayList<>();
    boolean lastOnlyAdds = false;
    for (List<PendingFile> flush : flushes.values()) {
      boolean onlyAdds = flush.stream().allMatch(PendingFile::isData);
      if (onlyAdds && lastOnlyAdds) {
        groups.get(groups.size() - 1).addAll(flush);
      } else {
        groups.add(new ArrayList<>(flush));
      }
      lastOnlyAdds = onlyAdds;
    }
    return groups;
  }
}
