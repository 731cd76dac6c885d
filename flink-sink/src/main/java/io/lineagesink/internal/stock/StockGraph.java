package io.lineagesink.internal.stock;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SinkTransformation;

/**
 * What a stock builder added to the job, with the sink itself taken out again to make room for
 * ours.
 *
 * @param <I> the type of the sink's input
 */
final class StockGraph<I> {
  private final SinkTransformation<I, ?> stock;
  private final List<Transformation<?>> resultProducers;

  private StockGraph(SinkTransformation<I, ?> stock, List<Transformation<?>> resultProducers) {
    this.stock = stock;
    this.resultProducers = resultProducers;
  }

  @SuppressWarnings("unchecked") // A sink's transformation has the sink's input type.
  static <I> StockGraph<I> capture(
      StreamExecutionEnvironment env, Supplier<DataStreamSink<I>> append) {
    List<Transformation<?>> all = env.getTransformations();
    int before = all.size();
    Transformation<I> added = append.get().getTransformation();
    StockContract.check(
        added instanceof SinkTransformation
            && all.removeIf(other -> other.getId() == added.getId()),
        "the stock builder adds one Sink V2 to the job");
    SinkTransformation<I, ?> stock = (SinkTransformation<I, ?>) added;
    Sink<I> sink = stock.getSink();
    StockContract.check(
        sink instanceof SupportsPreWriteTopology
            && sink instanceof SupportsPreCommitTopology
            && sink instanceof SupportsCommitter
            && !(sink instanceof SupportsWriterState),
        "the stock sink has a distribution, writers without state, an aggregator and a committer");
    return new StockGraph<>(
        stock,
        all.subList(before, all.size()).stream()
            .filter(other -> other.getOutputType() instanceof CommittableMessageTypeInfo)
            .toList());
  }

  /** Whether the job already has an operator or a sink of this uid. */
  static boolean hasUid(StreamExecutionEnvironment env, String uid) {
    return env.getTransformations().stream().anyMatch(other -> uid.equals(other.getUid()));
  }

  /** The job's sinks of this class. */
  static <S> List<S> sinks(StreamExecutionEnvironment env, Class<S> type) {
    return env.getTransformations().stream()
        .<Object>flatMap(
            step ->
                step instanceof SinkTransformation<?, ?> sink
                    ? Stream.of(sink.getSink())
                    : Stream.empty())
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  Sink<I> sink() {
    return stock.getSink();
  }

  /**
   * The writers outside the sink. Each must reach our operator, or its rows are never committed.
   */
  List<Transformation<?>> resultProducers() {
    return resultProducers;
  }

  /** Puts our sink in the stock one's place. The same uid lets it restore the stock one's state. */
  DataStreamSink<I> attach(Sink<I> ours) {
    DataStreamSink<I> sink =
        stock.getInputStream().sinkTo(ours).uid(stock.getUid()).name(stock.getName());
    Transformation<I> transformation = sink.getTransformation();
    transformation.setParallelism(stock.getParallelism(), stock.isParallelismConfigured());
    stock.getSlotSharingGroup().ifPresent(transformation::setSlotSharingGroup);
    return sink;
  }
}
