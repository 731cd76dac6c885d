package io.lineagesink.bench;

import io.lineagesink.bench.rig.Job;
import java.time.Duration;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;

/** One checkpoint and its commits. The checkpoint's times are Flink's own. */
record TimedRound(long checkpointMillis, long completedAtMillis, long commitMillis) {
  /** What each request takes in the timed benchmarks. */
  static final Duration LATENCY = Duration.ofMillis(20);

  static TimedRound run(Job job, long rows) throws Exception {
    return of(job, start(job, rows));
  }

  /** {@return a completed checkpoint of new rows, whose commits are under way} */
  static long start(Job job, long rows) throws Exception {
    job.write(rows);
    // Rows still on their way, or the last round's clean-up, would count against the checkpoint.
    job.meter().awaitQuiet();
    return job.checkpoint();
  }

  static TimedRound of(Job job, long checkpoint) throws Exception {
    job.awaitRest();
    return read(job, checkpoint, 0);
  }

  /** Waits for, and times, only the tables from {@code first} on. */
  static TimedRound of(Job job, long checkpoint, int first) throws Exception {
    job.awaitCommits(first);
    return read(job, checkpoint, first);
  }

  private static TimedRound read(Job job, long checkpoint, int first) throws Exception {
    AbstractCheckpointStats stats = job.stats(checkpoint);
    long completedAt = stats.getLatestAckTimestamp();
    return new TimedRound(
        stats.getEndToEndDuration(),
        completedAt,
        job.warehouse().lastCommitMillis(first) - completedAt);
  }
}
