package io.lineagesink.testkit;

import java.util.concurrent.CompletableFuture;

/** A checkpoint in flight, for which the writers have flushed. */
public final class HeldCheckpoint {
  private final CompletableFuture<Boolean> outcome;
  private final CompletableFuture<String> path;

  HeldCheckpoint(CompletableFuture<Boolean> outcome, CompletableFuture<String> path) {
    this.outcome = outcome;
    this.path = path;
  }

  /** Lets it complete, without waiting. */
  public void release() {
    outcome.complete(true);
  }

  /** Lets it complete, and returns its path. */
  public String complete() {
    release();
    return Await.result("the held checkpoint", path);
  }

  /** Makes it fail, without a restart. */
  public void abort() {
    outcome.complete(false);
    Await.until("the checkpoint to abort", path::isDone);
    if (!path.isCompletedExceptionally()) {
      throw new AssertionError("The checkpoint completed instead of aborting");
    }
  }
}
