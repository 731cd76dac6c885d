package io.lineagesink.services.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.proxy.Exchange;
import io.lineagesink.services.proxy.Gate;
import io.lineagesink.testkit.Feed;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ThreadPools;

/** A new table, a feed and a job between them, with the steps that the tests share. */
final class ProxiedJob implements AutoCloseable {
  static final int BATCH = 100;

  static {
    // The tests read tables on Iceberg's JVM-wide pool. A thread that a job started there would
    // keep that job's class loader, which Flink closes.
    for (int i = 0; i < ThreadPools.WORKER_THREAD_POOL_SIZE; i++) {
      ThreadPools.getWorkerPool().execute(() -> {});
    }
  }

  final String name = "db" + UUID.randomUUID().toString().replace("-", "") + ".t";
  final Feed feed = new Feed();
  final Map<String, String> options = new HashMap<>();
  final Table table;
  final JobSpec spec;
  final Gate<?> gate;
  private final Route route;

  ProxiedJob(Warehouse direct, Route route, Sink sink) {
    this.route = route;
    this.gate = route.gate();
    this.table = direct.createTable(name);
    this.spec =
        new JobSpec(SinkKind.STOCK, direct, feed, Build.workDirectory("state"))
            .customSink(events -> sink.attach(events, route.loader(), name, options))
            .flink("lineage.commit.backoff.max", "500 ms");
  }

  /** Feeds a batch and checkpoints it. Returns the checkpoint. */
  String checkpointBatch(Job job) {
    feed.add(name, BATCH);
    return job.checkpoint();
  }

  /** Feeds a batch, and waits until the table has caught up with the feed. */
  void commitBatch(Job job) {
    checkpointBatch(job);
    awaitRows(job, feed.size());
  }

  void awaitRows(Job job, int rows) {
    job.await("the table has " + rows + " rows", () -> rows() >= rows);
  }

  long rows() {
    return Tables.recordCount(table);
  }

  /** Feeds a batch, and waits until its commit has met the armed fault. Returns the checkpoint. */
  String checkpointInto(Job job, CompletableFuture<?> fault) {
    String checkpoint = checkpointBatch(job);
    job.await("the fault fires", fault::isDone);
    assertThat(fault).isCompleted();
    return checkpoint;
  }

  /**
   * Runs a job whose second commit lands, but which never learns of it. Returns the checkpoint in
   * which that commit is pending.
   */
  String dieAfterLostResponse() {
    String checkpoint;
    try (Job job = spec.start()) {
      commitBatch(job);
      checkpoint =
          checkpointInto(
              job,
              gate.onNextCommit(
                  commit -> {
                    commit.deliver();
                    gate.refuse();
                    commit.cut();
                  }));
    }
    assertThat(rows()).as("rows after the commit whose answer was lost").isEqualTo(2 * BATCH);
    gate.reopen();
    return checkpoint;
  }

  /**
   * Lets a held commit land in the worst place: after the sink has read the table for its next
   * attempt, and before that attempt arrives. The future holds the rows between the two.
   */
  CompletableFuture<Long> landBeforeNextCommit(Exchange held) {
    CompletableFuture<Long> rowsBetween = new CompletableFuture<>();
    return gate.onNextCommit(
            commit -> {
              held.deliver();
              rowsBetween.complete(rows());
              commit.deliver();
              commit.relay();
            })
        .thenCompose(played -> rowsBetween);
  }

  /** Commits one more batch, and asserts that every row of the feed is in the table once. */
  void finish(Job job) {
    commitBatch(job);
    Tables.assertHolds(table, feed.appended(name));
  }

  @Override
  public void close() {
    route.closeProxy().run();
  }
}
