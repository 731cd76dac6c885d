package io.lineagesink.testkit;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** What a test shares with the source of one job. Operators are serialized, so they hold its ID. */
final class Remote {
  private static final Map<String, Remote> BY_ID = new ConcurrentHashMap<>();

  final String id = UUID.randomUUID().toString();
  final Feed feed;
  final AtomicBoolean failNext = new AtomicBoolean();

  /** If set, the next checkpoint waits for it, and then completes (true) or aborts (false). */
  final AtomicReference<CompletableFuture<Boolean>> nextCheckpoint = new AtomicReference<>();

  /** How many events the running reader has passed on, or -1 without one. */
  volatile int position = -1;

  /** The position at the latest barrier. */
  volatile int checkpointed = -1;

  private Remote(Feed feed) {
    this.feed = feed;
  }

  static Remote open(Feed feed) {
    Remote remote = new Remote(feed);
    BY_ID.put(remote.id, remote);
    return remote;
  }

  static Remote of(String id) {
    return requireNonNull(BY_ID.get(id), "The job was closed, or runs in another JVM");
  }

  void close() {
    BY_ID.remove(id);
  }
}
