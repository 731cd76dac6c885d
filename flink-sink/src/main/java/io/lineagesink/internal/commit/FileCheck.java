package io.lineagesink.internal.commit;

import io.lineagesink.internal.lineage.Committable;
import io.lineagesink.internal.lineage.PendingFile;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.io.FileIO;

/** Asks the storage which pending files are gone. An error is never taken for "gone". */
final class FileCheck {
  private final Machine machine;
  private final RetryBudget budget;
  private final Set<String> present = ConcurrentHashMap.newKeySet();
  private final Set<String> missing = ConcurrentHashMap.newKeySet();

  FileCheck(Machine machine, RetryBudget budget) {
    this.machine = machine;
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
    List<CompletableFuture<Void>> checks =
        committables.stream()
            .flatMap(committable -> committable.files().stream())
            .map(PendingFile::path)
            .distinct()
            .filter(path -> !present.contains(path) && !missing.contains(path))
            .map(
                path ->
                    CompletableFuture.runAsync(() -> check(io, path, failure), machine.storage()))
            .toList();
    try {
      CompletableFuture.allOf(checks.toArray(CompletableFuture<?>[]::new)).get();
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

  private void check(FileIO io, String path, AtomicReference<RuntimeException> failure) {
    if (failure.get() != null) {
      return;
    }
    try {
      budget.checkRunning();
      (io.newInputFile(path).exists() ? present : missing).add(path);
      budget.fileChecked(path);
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }
}
