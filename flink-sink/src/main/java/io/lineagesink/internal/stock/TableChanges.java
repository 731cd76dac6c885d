package io.lineagesink.internal.stock;

import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.Written;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.flink.maintenance.operator.TableChange;

/** Tells Iceberg's trigger what each commit added, and the {@link OrphanGate} when it landed. */
final class TableChanges extends ProcessFunction<CommittableMessage<Written>, TableChange>
    implements CheckpointedFunction {
  /**
   * When the checkpoint of a commit began, and when the commit had landed. Every file written
   * before the former is in the table by the latter.
   */
  static final OutputTag<Tuple2<Long, Long>> CAUGHT_UP =
      new OutputTag<>("caught-up", Types.TUPLE(Types.LONG, Types.LONG));

  private static final long serialVersionUID = 1L;
  private static final int MAX_CHECKPOINTS = 1024;

  /** Of this attempt only: a restored commit says nothing about the files of the ones after it. */
  private final TreeMap<Long, Long> checkpointTimes = new TreeMap<>();

  @Override
  public void initializeState(FunctionInitializationContext context) {}

  @Override
  public void snapshotState(FunctionSnapshotContext context) {
    checkpointTimes.put(context.getCheckpointId(), context.getCheckpointTimestamp());
    if (checkpointTimes.size() > MAX_CHECKPOINTS) {
      checkpointTimes.pollFirstEntry();
    }
  }

  @Override
  @SuppressWarnings("removal") // Its successor does not exist in Flink 1.20.
  public void processElement(
      CommittableMessage<Written> message, Context context, Collector<TableChange> out) {
    CommittableWithLineage<Written> commit = (CommittableWithLineage<Written>) message;
    Long began = checkpointTimes.get(commit.getCheckpointIdOrEOI());
    if (began != null) {
      context.output(CAUGHT_UP, Tuple2.of(began, context.timerService().currentProcessingTime()));
    }
    out.collect(change(commit.getCommittable().files()));
  }

  static TableChange change(List<PendingFile> files) {
    List<PendingFile> data = of(FileContent.DATA, files);
    List<PendingFile> positions = of(FileContent.POSITION_DELETES, files);
    List<PendingFile> equalities = of(FileContent.EQUALITY_DELETES, files);
    return TableChange.builder()
        .commitCount(1)
        .dataFileCount(data.size())
        .dataFileSizeInBytes(data.stream().mapToLong(PendingFile::sizeInBytes).sum())
        .posDeleteFileCount(positions.size())
        .posDeleteRecordCount(positions.stream().mapToLong(PendingFile::rowCount).sum())
        .eqDeleteFileCount(equalities.size())
        .eqDeleteRecordCount(equalities.stream().mapToLong(PendingFile::rowCount).sum())
        .build();
  }

  private static List<PendingFile> of(FileContent content, List<PendingFile> files) {
    return files.stream().filter(file -> file.content() == content).toList();
  }
}
