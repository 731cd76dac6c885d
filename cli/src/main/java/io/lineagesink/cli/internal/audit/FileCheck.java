package io.lineagesink.cli.internal.audit;

import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.output.ToolException;
import io.lineagesink.cli.internal.output.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;

/** Asks the storage, in parallel, whether listed files exist. It opens none of them. */
final class FileCheck implements AutoCloseable {
  private final Branch branch;
  private final ThreadPoolExecutor pool;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  private final Tally missing = new Tally();
  private final Set<Long> addedBy = new TreeSet<>();
  private final Map<Long, Tally> missingFromOlder = new TreeMap<>();

  FileCheck(Branch branch, int threads) {
    this.branch = branch;
    // A full queue makes the readers of manifests help, which bounds the memory.
    this.pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(4 * threads),
            new ThreadPoolExecutor.CallerRunsPolicy());
  }

  void check(FileId file, Listing listing) {
    throwFailure();
    // A removed file is needed for as long as the snapshot before its removal is retained.
    Snapshot older = listing.live() ? null : parent(listing.snapshotId());
    if (!listing.live() && older == null) {
      return;
    }
    pool.execute(
        () -> {
          try {
            if (failure.get() == null && !Manifests.exists(file.path(), branch.io())) {
              note(file, listing, older);
            }
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        });
  }

  @Nullable
  private Snapshot parent(long snapshotId) {
    Snapshot snapshot = branch.metadata().snapshot(snapshotId);
    Long parentId = snapshot == null ? null : snapshot.parentId();
    return parentId == null ? null : branch.metadata().snapshot(parentId);
  }

  private synchronized void note(FileId file, Listing listing, @Nullable Snapshot older) {
    Tally tally = missing;
    if (older == null) {
      addedBy.add(listing.snapshotId());
    } else {
      tally = missingFromOlder.computeIfAbsent(older.snapshotId(), unused -> new Tally());
    }
    if (!tally.holds(file.path())) {
      tally.add(file.path(), listing.isData() ? listing.rows() : 0);
    }
  }

  /** Waits for the checks that are under way. */
  List<Finding> finish() {
    pool.shutdown();
    try {
      if (!pool.awaitTermination(1, TimeUnit.HOURS)) {
        throw new ToolException("The storage has not said within an hour whether files exist");
      }
    } catch (InterruptedException e) {
      throw ToolException.interrupted(e);
    }
    throwFailure();
    return findings();
  }

  private synchronized List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    if (!addedBy.isEmpty()) {
      String message = "listed but not in storage; added by snapshot " + Words.some(addedBy);
      findings.add(missing.finding(Finding.Kind.MISSING_FILES, message, addedBy));
    }
    missingFromOlder.forEach(
        (id, tally) -> {
          String message = "snapshot " + id + ": files that only older snapshots list are missing";
          findings.add(tally.finding(Finding.Kind.UNREADABLE_SNAPSHOT, message, List.of(id)));
        });
    return findings;
  }

  private void throwFailure() {
    Throwable error = failure.get();
    if (error != null) {
      throw error instanceof ToolException known
          ? known
          : new ToolException("Cannot look for files", error);
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
