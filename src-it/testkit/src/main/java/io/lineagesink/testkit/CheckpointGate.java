package io.lineagesink.testkit;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Holds up or fails a checkpoint's asynchronous part, while its barrier goes on to the sink. */
final class CheckpointGate extends AbstractStreamOperator<Event>
    implements OneInputStreamOperator<Event, Event> {
  private static final long serialVersionUID = 1L;

  private final String remoteId;

  CheckpointGate(String remoteId) {
    this.remoteId = remoteId;
  }

  @Override
  public void processElement(StreamRecord<Event> element) {
    output.collect(element);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    OperatorSnapshotFutures futures =
        super.snapshotState(checkpointId, timestamp, options, streams);
    CompletableFuture<Boolean> outcome = Remote.of(remoteId).nextCheckpoint.getAndSet(null);
    if (outcome != null) {
      futures.setOperatorStateRawFuture(
          new FutureTask<>(
              () -> {
                if (!outcome.get()) {
                  throw new IOException("Injected fault: aborted checkpoint");
                }
                return SnapshotResult.empty();
              }));
    }
    return futures;
  }
}
