package io.lineagesink.it;

import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Periodic checkpoints behind a slow operator, with a lost response and a failover. */
class BackPressureIT extends Scenario {
  @BothSinks
  void unalignedCheckpointsWithAFailoverCommitOnce(SinkKind sink) {
    given(sink);
    Job job = startSlowly(spec.flink("execution.checkpointing.unaligned.enabled", "true"));
    keepBusyUntil(
        job,
        "a checkpoint holds records in flight",
        () -> job.checkpointStats().getSummaryStats().getPersistedDataStats().getMaximum() > 0);

    assertSurvivesAFailover(job);
  }

  @BothSinks
  void concurrentCheckpointsWithAFailoverCommitOnce(SinkKind sink) {
    given(sink);
    Job job = startSlowly(spec.flink("execution.checkpointing.max-concurrent-checkpoints", "3"));
    keepBusyUntil(
        job,
        "two checkpoints are in flight",
        () -> job.checkpointStats().getCounts().getNumberOfInProgressCheckpoints() > 1);

    assertSurvivesAFailover(job);
  }

  private Job startSlowly(JobSpec job) {
    Job started =
        start(
            job.flink("execution.checkpointing.interval", "100 ms")
                .upstream(BackPressureIT::bottleneck));
    started.awaitRunning();
    return started;
  }

  private void assertSurvivesAFailover(Job job) {
    Fault lost = faults.inject(Fault.lostResponse());
    keepBusyUntil(job, "a response is lost", () -> lost.fired() > 0);
    job.failover();

    assertGoesOn(job);
  }

  private void keepBusyUntil(Job job, String what, BooleanSupplier condition) {
    job.await(
        what,
        () -> {
          if (job.caughtUp()) {
            write();
          }
          return condition.getAsBoolean();
        });
  }

  /** The padding makes a batch larger than the network buffers ahead of the slow operator. */
  private static DataStream<Event> bottleneck(DataStream<Event> events) {
    TypeInformation<Tuple2<Event, String>> padded = Types.TUPLE(events.getType(), Types.STRING);
    return events
        .map(event -> Tuple2.of(event, " ".repeat(16_000)), padded)
        .setParallelism(1)
        .rebalance()
        .map(
            pair -> {
              Thread.sleep(5);
              return pair.f0;
            },
            events.getType())
        .uid("bottleneck")
        .setParallelism(1);
  }
}
