package io.lineagesink.internal.stock;

import static java.util.Objects.requireNonNull;

import io.lineagesink.internal.operator.FixedTarget;
import io.lineagesink.internal.operator.OperatorSettings;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.flink.api.common.SupportsConcurrentExecutionAttempts;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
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
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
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
  private final transient RowType rowType;
  private final transient String uidSuffix;

  /** This sink in the job. The user can change its uid until the job is submitted. */
  @Nullable private transient Transformation<RowData> self;

  private SingleTableSink(
      Sink<RowData> stock,
      ResultReader results,
      OperatorSettings settings,
      Maintenance maintenance,
      TableVertex vertex,
      UnaryOperator<KeySelector<RowData, String>> cheaperKey,
      RowType rowType,
      String uidSuffix) {
    super(stock, results, settings);
    this.maintenance = maintenance;
    this.vertex = vertex;
    this.cheaperKey = cheaperKey;
    this.rowType = rowType;
    this.uidSuffix = uidSuffix;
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

    stock.setAll(Maintenance.defaults(table, settings));
    TableLoader detached =
        new DetachedTableLoader(loader, new Detached(settings.commit().timeout()));
    StockGraph<RowData> graph =
        StockGraph.capture(env, () -> stock.table(table).tableLoader(detached).append());
    StockContract.check(graph.resultProducers().isEmpty(), "IcebergSink has one kind of writer");
    RowType rowType = rowType(table, rowSchema);
    FixedTarget fixed = new FixedTarget(table.name(), conf.branch(), table.uuid().toString());
    SingleTableSink ours =
        new SingleTableSink(
            graph.sink(),
            result ->
                ResultReader.written(
                    new Target(fixed.table(), fixed.branch()), (WriteResult) result),
            settings.forOperator(conf, () -> new LoaderTables(loader), fixed),
            new Maintenance(table, loader, settings, uidSuffix),
            TableVertex.of(table),
            key -> new CachedPartitionPath(key, table.spec(), table.schema(), rowType),
            rowType,
            uidSuffix);
    StockGraph.sinks(env, SingleTableSink.class)
        .forEach(other -> ours.maintenance.checkBeside(other.maintenance));
    DataStreamSink<RowData> sink = graph.attach(ours);
    ours.self = sink.getTransformation();
    return sink;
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
    if (distributed != input && distributed instanceof SingleOutputStreamOperator<RowData> ranged) {
      return completeRange(ranged);
    }
    // Without a distribution of its own, the stock sink hands back the user's stream.
    return distributed != input
            && distributed instanceof KeyedStream<RowData, ?> keyed
            && keyed.getKeySelector() instanceof PartitionKeySelector byPartition
        ? input.keyBy(cheaperKey.apply(byPartition), Types.STRING)
        : distributed;
  }

  /** The last step of the stock range distribution has no uid, and hands its rows to Kryo. */
  private DataStream<RowData> completeRange(SingleOutputStreamOperator<RowData> ranged) {
    // Otherwise it keeps its generated ID, which a stock sink's checkpoint may refer to.
    if (!ranged.getExecutionConfig().hasAutoGeneratedUIDsEnabled()
        && ranged.getTransformation().getUid() == null) {
      ranged.uid("lineage-ranged-rows");
    }
    return ranged.returns(InternalTypeInfo.of(rowType));
  }

  @Override
  public DataStream<CommittableMessage<Object>> addPreCommitTopology(
      DataStream<CommittableMessage<Written>> written) {
    OutputTag<CommittableMessage<Written>> committed =
        maintenance.enabled() ? new OutputTag<>("committed", writtenType()) : null;
    SingleOutputStreamOperator<CommittableMessage<Object>> operator =
        addOperator(written, committed)
            .setUidHash(Uids.stockAggregatorId(requireNonNull(self).getUid(), uidSuffix));
    if (committed != null) {
      maintenance.addAfter(operator.getSideOutput(committed));
    }
    return operator.global();
  }

  @Override
  public LineageVertex getLineageVertex() {
    return vertex;
  }
}
