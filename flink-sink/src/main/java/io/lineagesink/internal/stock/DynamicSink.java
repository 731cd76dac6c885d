package io.lineagesink.internal.stock;

import io.lineagesink.internal.operator.OperatorSettings;
import io.lineagesink.internal.protocol.Written;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.TableCreator;

/** Our sink around {@code DynamicIcebergSink}, whose row type is package-private. */
public final class DynamicSink<I> extends WrappedSink<I> {
  private static final long serialVersionUID = 1L;

  private final transient DataStream<CommittableMessage<Object>> forwarded;
  private final transient ResultReader results;
  private final transient String uidPrefix;

  private DynamicSink(
      Sink<I> stock,
      ResultReader results,
      OperatorSettings settings,
      DataStream<CommittableMessage<Object>> forwarded,
      String uidPrefix) {
    super(stock, results, settings);
    this.results = results;
    this.forwarded = forwarded;
    this.uidPrefix = uidPrefix;
  }

  /** Adds the sink to the job of the input. */
  public static DataStreamSink<?> append(
      DataStream<?> input,
      DynamicIcebergSink.Builder<?> stock,
      CatalogLoader loader,
      TableCreator creator,
      @Nullable String uidPrefix,
      SinkSettings settings) {
    JobChecks.check(input);
    MaintenanceRules.checkTasks(settings, Set.of(), "DynamicLineageSink");
    StreamExecutionEnvironment env = input.getExecutionEnvironment();
    String prefix =
        uidPrefix == null || uidPrefix.isEmpty()
            ? Uids.firstFree(env, "", "--generator")
            : uidPrefix;
    OperatorSettings operator =
        settings.forOperator(
            new FlinkWriteConf(settings.writeOptions(), settings.flinkConf()),
            () -> new CatalogTables(loader),
            null);
    CatalogLoader detached =
        new DetachedCatalogLoader(loader, new Detached(settings.commit().timeout()));
    stock.tableCreator(DetachedCatalogLoader.detach(creator));
    StockGraph<Object> graph =
        StockGraph.capture(
            env, () -> erased(stock.catalogLoader(detached).uidPrefix(prefix).append()));
    return graph.attach(
        new DynamicSink<>(
            graph.sink(),
            new DynamicResultReader(graph.sink()),
            operator,
            new DataStream<>(env, forwardWriter(graph, prefix)),
            prefix));
  }

  @SuppressWarnings("unchecked") // The rows only pass from stock operators to stock writers.
  private static DataStreamSink<Object> erased(DataStreamSink<?> sink) {
    return (DataStreamSink<Object>) sink;
  }

  /** Records without a distribution mode are written by this operator, outside the sink. */
  @SuppressWarnings("unchecked") // StockGraph has checked its output type.
  private static Transformation<CommittableMessage<Object>> forwardWriter(
      StockGraph<?> graph, String prefix) {
    List<Transformation<?>> writers = graph.resultProducers();
    StockContract.check(
        writers.size() == 1 && (prefix + "--forward-writer").equals(writers.get(0).getUid()),
        "DynamicIcebergSink has one forward writer beside its own");
    return (Transformation<CommittableMessage<Object>>) writers.get(0);
  }

  @Override
  public DataStream<CommittableMessage<Object>> addPreCommitTopology(
      DataStream<CommittableMessage<Written>> written) {
    ResultReader reader = results;
    DataStream<CommittableMessage<Written>> converted =
        forwarded
            .global()
            .<CommittableMessage<Written>>flatMap(
                (message, out) -> {
                  if (message instanceof CommittableWithLineage<Object> result) {
                    Written files = reader.read(result.getCommittable());
                    out.collect(result.map(stockResult -> files));
                  }
                },
                writtenType())
            .name("Forwarded results")
            // The stock aggregator's uid. It keeps nothing, but some checkpoint formats give it
            // an empty state all the same, and Flink wants an operator to restore that into.
            .uid(uidPrefix + "--pre-commit-topology")
            .setParallelism(1);
    return addOperator(written.union(converted), null).global();
  }
}
