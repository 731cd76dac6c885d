package io.lineagesink.bench.rig;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.annotation.Nullable;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/**
 * Emits a feed's rows from {@code first} on. It has no state: checkpoints are the sink's. It is no
 * {@code SourceFunction}, behind which Flink would not chain a sink's writer.
 */
record RowSource(Handle<Feed> feed, Shape shape, long first)
    implements Source<RowData, RowSource.Nothing, RowSource.Nothing> {

  /** Each subtask finds its rows by its index, so there are no splits to hand out or to store. */
  record Nothing() implements SourceSplit {
    @Override
    public String splitId() {
      return "nothing";
    }
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RowData, Nothing> createReader(SourceReaderContext context) {
    return new Reader(this, context.getIndexOfSubtask(), context.currentParallelism());
  }

  @Override
  public SplitEnumerator<Nothing, Nothing> createEnumerator(
      SplitEnumeratorContext<Nothing> context) {
    return new Idle();
  }

  @Override
  public SplitEnumerator<Nothing, Nothing> restoreEnumerator(
      SplitEnumeratorContext<Nothing> context, Nothing state) {
    return new Idle();
  }

  @Override
  public SimpleVersionedSerializer<Nothing> getSplitSerializer() {
    return new NoBytes();
  }

  @Override
  public SimpleVersionedSerializer<Nothing> getEnumeratorCheckpointSerializer() {
    return new NoBytes();
  }

  private static final class Reader implements SourceReader<RowData, Nothing> {
    private final Feed feed;
    private final Shape shape;
    private final int subtask;
    private final int step;
    private long next;
    private long until;
    private boolean emitting;

    Reader(RowSource source, int subtask, int step) {
      this.feed = source.feed().get();
      this.shape = source.shape();
      this.subtask = subtask;
      this.step = step;
      this.until = source.first();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) {
      if (!emitting) {
        long released = feed.released();
        if (released == until) {
          return InputStatus.NOTHING_AVAILABLE;
        }
        next = until + subtask;
        until = released;
        emitting = true;
      }
      if (next < until) {
        output.collect(shape.row(next));
        next += step;
      } else {
        emitting = false;
        feed.shareEmitted();
      }
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return emitting ? CompletableFuture.completedFuture(null) : feed.moreThan(until);
    }

    @Override
    public List<Nothing> snapshotState(long checkpointId) {
      return List.of();
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<Nothing> splits) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }

  private static final class Idle implements SplitEnumerator<Nothing, Nothing> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<Nothing> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public Nothing snapshotState(long checkpointId) {
      return new Nothing();
    }

    @Override
    public void close() {}
  }

  private static final class NoBytes implements SimpleVersionedSerializer<Nothing> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Nothing nothing) {
      return new byte[0];
    }

    @Override
    public Nothing deserialize(int version, byte[] bytes) {
      return new Nothing();
    }
  }
}
