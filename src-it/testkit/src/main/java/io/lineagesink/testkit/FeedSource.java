package io.lineagesink.testkit;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntFunction;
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

/** Reads a {@link Feed} with one subtask, whose only state is its position. */
final class FeedSource implements Source<Event, FeedSource.Position, Integer> {
  private static final long serialVersionUID = 1L;

  record Position(int next) implements SourceSplit {
    @Override
    public String splitId() {
      return "feed";
    }
  }

  private final String remoteId;
  private final Boundedness boundedness;

  FeedSource(String remoteId, Boundedness boundedness) {
    this.remoteId = remoteId;
    this.boundedness = boundedness;
  }

  @Override
  public Boundedness getBoundedness() {
    return boundedness;
  }

  @Override
  public SourceReader<Event, Position> createReader(SourceReaderContext context) {
    return new Reader(Remote.of(remoteId));
  }

  @Override
  public SplitEnumerator<Position, Integer> createEnumerator(
      SplitEnumeratorContext<Position> context) {
    return new IdleEnumerator();
  }

  @Override
  public SplitEnumerator<Position, Integer> restoreEnumerator(
      SplitEnumeratorContext<Position> context, Integer state) {
    return new IdleEnumerator();
  }

  @Override
  public SimpleVersionedSerializer<Position> getSplitSerializer() {
    return new IntSerializer<>(Position::next, Position::new);
  }

  @Override
  public SimpleVersionedSerializer<Integer> getEnumeratorCheckpointSerializer() {
    return new IntSerializer<>(Integer::intValue, value -> value);
  }

  private static final class Reader implements SourceReader<Event, Position> {
    private final Remote remote;
    private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);
    private int next;

    Reader(Remote remote) {
      this.remote = remote;
    }

    @Override
    public void addSplits(List<Position> restored) {
      restored.forEach(position -> next = position.next());
    }

    @Override
    public void start() {
      remote.position = next;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Event> output) {
      available = remote.feed.changed();
      if (remote.failNext.getAndSet(false)) {
        throw new IllegalStateException("Injected fault: task failure");
      }
      Event event = remote.feed.at(next);
      if (event == null) {
        return remote.feed.endsAt(next) ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
      }
      output.collect(event);
      remote.position = ++next;
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return available.copy();
    }

    @Override
    public List<Position> snapshotState(long checkpointId) {
      remote.checkpointed = next;
      return List.of(new Position(next));
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
      remote.position = -1;
    }
  }

  /** The reader starts at 0 or at its restored position, so there is nothing to assign. */
  private static final class IdleEnumerator implements SplitEnumerator<Position, Integer> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<Position> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public Integer snapshotState(long checkpointId) {
      return 0;
    }

    @Override
    public void close() {}
  }

  private record IntSerializer<T>(ToIntFunction<T> encode, Function<Integer, T> decode)
      implements SimpleVersionedSerializer<T> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(T value) {
      return ByteBuffer.allocate(Integer.BYTES).putInt(encode.applyAsInt(value)).array();
    }

    @Override
    public T deserialize(int version, byte[] bytes) {
      return decode.apply(ByteBuffer.wrap(bytes).getInt());
    }
  }
}
