package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.PendingFile;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.iceberg.io.FileIO;

/** Asks the storage which pending files are gone. An error is never taken for "gone". */
final class FileCheck {
  /** A lane then queues again, so that another table does not time out behind a long check. */
  private static final int FILES_PER_TURN = 16;

  private final Context context;
  private final RetryBudget budget;
  private final Set<String> present = ConcurrentHashMap.newKeySet();
  private final Set<String> missing = ConcurrentHashMap.newKeySet();

  FileCheck(Context context, RetryBudget budget) {
    this.context = context;
    this.budget = budget;
  }

  /** The files that were found to be gone so far. */
  Set<String> missing() {
    return missing;
  }

  /**
   * Checks the files that have no answer yet, and tells whether any of them is gone. After an
   * error, the answers that did come are kept.
   */
  boolean findsMissing(FileIO io, List<Committable> committables) {
    int before = missing.size();
    AtomicReference<RuntimeException> failure = new AtomicReference<>();
    Queue<String> paths =
        committables.stream()
            .flatMap(committable -> committable.files().stream())
            .map(PendingFile::path)
            .distinct()
            .filter(path -> !present.contains(path) && !missing.contains(path))
            .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
    CompletableFuture<?>[] checks =
        new CompletableFuture<?>[Math.min(paths.size(), context.settings().threads())];
    Arrays.setAll(checks, i -> lane(io, paths, failure));
    try {
      CompletableFuture.allOf(checks).get();
    } catch (InterruptedException e) {
      throw RetryBudget.interrupted();
    } catch (ExecutionException e) {
      throw new IllegalStateException("Cannot check the pending files", e.getCause());
    }
    if (failure.get() != null) {
      throw failure.get();
    }
    return missing.size() > before;
  }

  private CompletableFuture<Void> lane(
      FileIO io, Queue<String> paths, AtomicReference<RuntimeException> failure) {
    if (paths.isEmpty() || failure.get() != null) {
      return CompletableFuture.allOf();
    }
    return CompletableFuture.runAsync(() -> check(io, paths, failure), context.machine().storage())
        .thenCompose(done -> lane(io, paths, failure));
  }

  private void check(FileIO io, Queue<String> paths, AtomicReference<RuntimeException> failure) {
    try {
      for (int i = 0; i < FILES_PER_TURN && failure.get() == null; i++) {
        String path = paths.poll();
        if (path == null) {
          return;
        }
        budget.checkRunning();
        (io.newInputFile(path).exists() ? present : missing).add(path);
        budget.fileChecked(path);
      }
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }
}
