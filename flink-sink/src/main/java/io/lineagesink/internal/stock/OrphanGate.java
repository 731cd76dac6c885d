package io.lineagesink.internal.stock;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.iceberg.flink.maintenance.api.DeleteOrphanFilesConfig;
import org.apache.iceberg.flink.maintenance.operator.DeleteFilesProcessor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands before orphan cleanup's deletions, and drops those of a run that may have seen files of
 * ours that were still waiting for their commit. No minimum age rules that out: a job can be down
 * for longer, and Iceberg's trigger starts an overdue run as soon as the job is restored.
 *
 * <p>It has no state, so it is shut after each restore until a new checkpoint has been committed.
 */
final class OrphanGate extends AbstractStreamOperator<String>
    implements TwoInputStreamOperator<String, Tuple2<Long, Long>, String> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(OrphanGate.class);

  private final SafeRuns safeRuns;

  /** One run's orphans, which the operator before this one has just held in its state. */
  private final List<String> orphans = new ArrayList<>();

  /** The first run after a restore ends one that began earlier, at a time that nobody knows. */
  private transient boolean resumed;

  private OrphanGate(Duration minAge) {
    this.safeRuns = new SafeRuns(minAge);
  }

  /** Puts a gate before the deletions of the maintenance task that was added last. */
  @SuppressWarnings("unchecked") // The types are those of DeleteFilesProcessor.
  static void insert(DataStream<Tuple2<Long, Long>> caughtUp, Duration minAge) {
    StreamExecutionEnvironment env = caughtUp.getExecutionEnvironment();
    List<Transformation<?>> all = env.getTransformations();
    int index = all.size() - 1;
    while (index >= 0 && !deletes(all.get(index))) {
      index--;
    }
    StockContract.check(
        index >= 0 && String.valueOf(all.get(index).getUid()).contains("DeleteOrphanFiles"),
        "orphan cleanup ends in a DeleteFilesProcessor");
    OneInputTransformation<String, Void> stock =
        (OneInputTransformation<String, Void>) all.remove(index);

    SingleOutputStreamOperator<String> gate =
        new DataStream<>(env, (Transformation<String>) stock.getInputs().get(0))
            .connect(caughtUp.global())
            .transform("Orphan gate", Types.STRING, new OrphanGate(minAge))
            .uid("lineage-orphan-gate")
            .forceNonParallel();
    SingleOutputStreamOperator<Void> deleter =
        gate.rebalance()
            .transform(stock.getName(), Types.VOID, stock.getOperator())
            .uid(stock.getUid())
            .setParallelism(stock.getParallelism());
    stock.getSlotSharingGroup().ifPresent(gate.getTransformation()::setSlotSharingGroup);
    stock.getSlotSharingGroup().ifPresent(deleter.getTransformation()::setSlotSharingGroup);
  }

  private static boolean deletes(Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> oneInput
        && oneInput.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
        && factory.getOperator() instanceof DeleteFilesProcessor;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    resumed = context.isRestored();
  }

  @Override
  public void processElement1(StreamRecord<String> orphan) {
    orphans.add(orphan.getValue());
  }

  @Override
  public void processElement2(StreamRecord<Tuple2<Long, Long>> caughtUp) {
    safeRuns.caughtUp(caughtUp.getValue().f0, caughtUp.getValue().f1);
  }

  /** A run ends with a watermark that holds the time at which it began. */
  @Override
  public void processWatermark1(Watermark run) {
    if (!resumed && safeRuns.include(run.getTimestamp())) {
      orphans.forEach(orphan -> output.collect(new StreamRecord<>(orphan)));
    } else if (!orphans.isEmpty()) {
      LOG.warn(
          "Orphan cleanup leaves {} files to its next run: some may belong to a pending commit. If"
              + " this repeats, raise {}.",
          orphans.size(),
          DeleteOrphanFilesConfig.MIN_AGE_SECONDS);
    }
    orphans.clear();
    resumed = false;
    output.emitWatermark(run);
  }

  /** The rows' event time has nothing to do with maintenance. */
  @Override
  public void processWatermark2(Watermark ignored) {}
}
