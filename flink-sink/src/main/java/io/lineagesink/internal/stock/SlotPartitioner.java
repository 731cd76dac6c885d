package io.lineagesink.internal.stock;

import io.lineagesink.internal.write.Batch;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Sends each {@link Batch} to the writer of its slot. Flink refuses unaligned checkpoints beside
 * {@code partitionCustom}, and in batch mode {@code keyBy} would sort batches out of their order.
 */
final class SlotPartitioner extends StreamPartitioner<byte[]> {
  private static final long serialVersionUID = 1L;

  static DataStream<byte[]> shuffle(DataStream<byte[]> batches) {
    return new DataStream<>(
        batches.getExecutionEnvironment(),
        new PartitionTransformation<>(batches.getTransformation(), new SlotPartitioner()));
  }

  @Override
  public int selectChannel(SerializationDelegate<StreamRecord<byte[]>> record) {
    return Batch.writer(record.getInstance().getValue(), numberOfChannels);
  }

  /** After a rescale each writer reads all batches that were in flight, and keeps its own. */
  @Override
  public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
    return SubtaskStateMapper.FULL;
  }

  @Override
  public StreamPartitioner<byte[]> copy() {
    return new SlotPartitioner();
  }

  @Override
  public boolean isPointwise() {
    return false;
  }

  @Override
  public String toString() {
    return "HASH";
  }
}
