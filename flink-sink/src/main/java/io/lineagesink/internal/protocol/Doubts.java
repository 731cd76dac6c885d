package io.lineagesink.internal.protocol;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.TableMetadata;

/** What must be verified before one lane's commits are made, and what has been. */
final class Doubts {
  private final Witness witness = new Witness();
  private final Set<String> present = new HashSet<>();
  private final Set<String> missing = new HashSet<>();

  /** What the last attempt with each snapshot ID was told. */
  private final Map<Long, Landed.How> sent = new HashMap<>();

  /** Commits up to this sequence may have landed, whatever summaries and receipts say. */
  private long doubtedThrough;

  /** Commits up to this sequence have waited, so orphan cleanup may have taken their files. */
  private long waitedThrough;

  private boolean manifestsWaited;

  /** Until a read has shown what became of it. */
  @Nullable private Attempt attempt;

  private record Attempt(@Nullable Long parentId, long sequenceNumber, long through) {}

  /** Another attempt or job may have had these commits for any length of time. */
  void doubtThrough(long sequence) {
    doubtedThrough = Math.max(doubtedThrough, sequence);
    waitedThrough(sequence);
  }

  void waitedThrough(long sequence) {
    waitedThrough = Math.max(waitedThrough, sequence);
  }

  /** Time has passed, so what was checked must be checked again. */
  void distrustFiles(long throughSequence) {
    waitedThrough(throughSequence);
    present.clear();
    manifestsWaited = true;
  }

  boolean mayHaveLanded(Committable commit) {
    return commit.sequence() <= Math.max(doubtedThrough, attempt == null ? 0 : attempt.through);
  }

  /** While a commit waited, someone may have added its files by hand. */
  private boolean isInDoubt(Committable commit) {
    return mayHaveLanded(commit) || commit.sequence() <= waitedThrough;
  }

  /** Notes an attempt on this metadata, and tells whether earlier manifests may be gone. */
  boolean sending(List<Committable> commits, TableMetadata metadata, @Nullable Long tip) {
    commits.stream().filter(c -> !isInDoubt(c)).forEach(c -> witness.vouchFor(c, tip));
    attempt =
        new Attempt(tip, metadata.nextSequenceNumber(), commits.get(commits.size() - 1).sequence());
    boolean waited = manifestsWaited;
    manifestsWaited = false;
    return waited;
  }

  void answered(Event.Answered answer) {
    Landed.How how = answer.failure() == null ? Landed.How.COMMITTED : Landed.How.ANSWER_LOST;
    answer.snapshotIds().forEach(id -> sent.put(id, how));
    if (answer.snapshotIds().isEmpty()) {
      attempt = null;
    }
  }

  /** The metadata does not show the last attempt. That leaves it in doubt, unless it has lost. */
  void notShownIn(TableMetadata metadata) {
    Attempt last = attempt;
    attempt = null;
    // Only one snapshot ever gets a sequence number. Format v1 has none.
    if (last != null
        && (last.sequenceNumber == 0
            || metadata.snapshots().stream()
                .noneMatch(
                    other ->
                        other.sequenceNumber() == last.sequenceNumber
                            && !sent.containsKey(other.snapshotId())))) {
      doubtedThrough = Math.max(doubtedThrough, last.through);
    }
  }

  Landed.How how(Committable commit, @Nullable Long snapshotId) {
    return isListed(commit) ? Landed.How.FOUND : sent.getOrDefault(snapshotId, Landed.How.FOUND);
  }

  /** These need no commit any more, and the lineage's head is in that snapshot. */
  void settled(List<Committable> commits, @Nullable Long headId) {
    if (attempt != null) {
      long settledThrough = commits.get(commits.size() - 1).sequence();
      doubtedThrough = Math.max(doubtedThrough, attempt.through);
      if (headId != null && sent.containsKey(headId) && attempt.through == settledThrough) {
        witness.advance(attempt.parentId, headId);
      }
    }
    attempt = null;
    sent.clear();
    for (Committable commit : commits) {
      witness.forget(commit);
      commit.paths().forEach(present::remove);
      commit.paths().forEach(missing::remove);
    }
  }

  /** What to search before these commits are made on the metadata, or null for nothing. */
  @Nullable
  Request.Search search(List<Committable> due, TableMetadata metadata, @Nullable Long tip) {
    return witness.search(doubted(due), metadata, tip);
  }

  void searched(List<Committable> due, Set<String> listed, @Nullable Long tip) {
    witness.found(doubted(due), listed, tip);
  }

  private List<Committable> doubted(List<Committable> commits) {
    return commits.stream().filter(c -> c.hasFiles() && isInDoubt(c)).toList();
  }

  /** Whether the witness has found the commit in the branch. */
  boolean isListed(Committable commit) {
    return !witness.listed(commit).isEmpty();
  }

  /**
   * The files to check before these commits are made. Those that the branch has listed never are,
   * since compaction and expiry may have deleted them.
   */
  Set<String> unchecked(List<Committable> due) {
    return due.stream()
        .filter(commit -> commit.sequence() <= waitedThrough || isListed(commit))
        .flatMap(this::unlisted)
        .filter(path -> !present.contains(path) && !missing.contains(path))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private Stream<String> unlisted(Committable commit) {
    Set<String> listed = witness.listed(commit);
    return commit.paths().stream().filter(path -> !listed.contains(path));
  }

  void checked(Event.Checked answers) {
    present.addAll(answers.present());
    missing.addAll(answers.missing());
  }

  /** Makes the next check ask again, since someone may bring the files back. */
  void forgetMissing() {
    missing.clear();
  }

  List<Obstacle> obstacles(List<Committable> commits, TableMetadata metadata, DeleteScope scope) {
    List<Obstacle> obstacles = new ArrayList<>();
    for (Committable commit : commits) {
      if (!isListed(commit)) {
        Obstacle.find(commit, metadata, scope, missing).ifPresent(obstacles::add);
      } else if (Witness.seesAll(commit, metadata)
          || unlisted(commit).anyMatch(present::contains)) {
        // Otherwise compaction has replaced the other files, and expiry has deleted them.
        Obstacle.partlyListed(commit, witness.listed(commit)).ifPresent(obstacles::add);
      }
    }
    return obstacles;
  }
}
