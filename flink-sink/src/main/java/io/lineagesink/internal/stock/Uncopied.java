package io.lineagesink.internal.stock;

import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * The type of rows for an operator that neither keeps nor changes them. Without object reuse, Flink
 * would copy each one on its way along a chain, which costs a tenth of all that the sink does.
 */
final class Uncopied extends GenericTypeInfo<RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType rowType;

  private Uncopied(RowType rowType) {
    super(RowData.class);
    this.rowType = rowType;
  }

  /** The same rows, for an operator of the same parallelism, and not as a keyed stream. */
  static DataStream<RowData> of(DataStream<RowData> rows) {
    Transformation<RowData> same = rows.getTransformation();
    if (same instanceof PhysicalTransformation
        && rows.getType() instanceof InternalTypeInfo<RowData> internal
        && internal.toLogicalType() instanceof RowType rowType) {
      same = new PartitionTransformation<>(same, new ForwardPartitioner<>());
      same.setOutputType(new Uncopied(rowType));
    }
    return new DataStream<>(rows.getExecutionEnvironment(), same);
  }

  @Override
  public TypeSerializer<RowData> createSerializer(SerializerConfig config) {
    return new Serializer(rowType);
  }

  /** Flink 1.20 has this method too. */
  public TypeSerializer<RowData> createSerializer(ExecutionConfig config) {
    return new Serializer(rowType);
  }

  /** Where the chain is broken, it reads what the rows' own serializer has written. */
  private static final class Serializer extends RowDataSerializer {
    private static final long serialVersionUID = 1L;

    Serializer(RowType rowType) {
      super(rowType);
    }

    @Override
    public RowData copy(RowData row) {
      return row;
    }
  }
}
