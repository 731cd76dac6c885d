package io.lineagesink.internal.stock;

import io.lineagesink.internal.lineage.Target;
import io.lineagesink.internal.operator.FixedTarget;
import io.lineagesink.internal.operator.OperatorSettings;
import io.lineagesink.internal.operator.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.flink.api.common.SupportsConcurrentExecutionAttempts;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.PartitionKeySelector;
import org.apache.iceberg.io.WriteResult;

/** Our sink around {@code IcebergSink}. */
public final class SingleTableSink extends WrappedSink<RowData>
    implements SupportsConcurrentExecutionAttempts, LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final transient Maintenance maintenance;
  private final transient TableVertex vertex;
  private final transient UnaryOperator<KeySelector<RowData, String>> cheaperKey;

  private SingleTableSink(
      Sink<RowData> stock,
      ResultReader results,
      OperatorSettings settings,
      Maintenance maintenance,
      TableVertex vertex,
      UnaryOperator<KeySelector<RowData, String>> cheaperKey) {
    super(stock, results, settings);
    this.maintenance = maintenance;
    this.vertex = vertex;
    this.cheaperKey = cheaperKey;
  }

  /**
   * Adds the sink to the job of the input.
   *
   * @param given the table, if the user has loaded it already
   * @param rowSchema the rows' schema, if the stock builder was given one
   */
  public static DataStreamSink<RowData> append(
      DataStream<?> input,
      IcebergSink.Builder stock,
      TableLoader loader,
      @Nullable Table given,
      @Nullable ResolvedSchema rowSchema,
      SinkSettings settings) {
    JobChecks.check(input);
    StreamExecutionEnvironment env = input.getExecutionEnvironment();
    Table table = given != null ? SerializableTable.copyOf(given) : load(loader);
    FlinkWriteConf conf = new FlinkWriteConf(table, settings.writeOptions(), settings.flinkConf());
    String uidSuffix = conf.uidSuffix();
    if (uidSuffix == null || uidSuffix.isEmpty()) {
      uidSuffix = Uids.firstFree(env, table.name(), "");
      if (!uidSuffix.equals(table.name())) {
        stock.uidSuffix(uidSuffix);
      }
    }

    TableLoader detached =
        new DetachedTableLoader(loader, new Detached(settings.commit().timeout()));
    StockGraph<RowData> graph =
        StockGraph.capture(env, () -> stock.table(table).tableLoader(detached).append());
    StockContract.check(graph.resultProducers().isEmpty(), "IcebergSink has one kind of writer");
    FixedTarget fixed = new FixedTarget(table.name(), conf.branch(), table.uuid().toString());
    return graph.attach(
        new SingleTableSink(
            graph.sink(),
            result ->
                ResultReader.written(
                    new Target(fixed.table(), fixed.branch()), (WriteResult) result),
            settings.forOperator(conf, () -> new LoaderTables(loader), fixed),
            new Maintenance(table, loader, settings, uidSuffix),
            TableVertex.of(table),
            key ->
                new CachedPartitionPath(
                    key, table.spec(), table.schema(), rowType(table, rowSchema))));
  }

  /** How the stock sink reads the rows: a TINYINT is not laid out like the table's INT. */
  private static RowType rowType(Table table, @Nullable ResolvedSchema rowSchema) {
    return rowSchema == null
        ? FlinkSchemaUtil.convert(table.schema())
        : (RowType) rowSchema.toSinkRowDataType().getLogicalType();
  }

  private static Table load(TableLoader loader) {
    try (loader) {
      if (!loader.isOpen()) {
        loader.open();
      }
      return SerializableTable.copyOf(loader.loadTable());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close the table loader", e);
    }
  }

  @Override
  public DataStream<RowData> addPreWriteTopology(DataStream<RowData> input) {
    DataStream<RowData> distributed = super.addPreWriteTopology(input);
    // Without a distribution of its own, the stock sink hands back the user's stream.
    return distributed != input
            && distributed instanceof KeyedStream<RowData, ?> keyed
            && keyed.getKeySelector() instanceof PartitionKeySelector byPartition
        ? input.keyBy(cheaperKey.apply(byPartition), Types.STRING)
        : distributed;
  }

  @Override
  public DataStream<CommittableMessage<Object>> addPreCommitTopology(
      DataStream<CommittableMessage<Written>> written) {
    if (!maintenance.enabled()) {
      return addOperator(written, null).global();
    }
    OutputTag<CommittableMessage<Written>> committed = new OutputTag<>("committed", writtenType());
    SingleOutputStreamOperator<CommittableMessage<Object>> operator =
        addOperator(written, committed);
    maintenance.addAfter(operator.getSideOutput(committed));
    return operator.global();
  }

  @Override
  public LineageVertex getLineageVertex() {
    return vertex;
  }
}
