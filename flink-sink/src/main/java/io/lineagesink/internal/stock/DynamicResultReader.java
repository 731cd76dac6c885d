package io.lineagesink.internal.stock;

import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.Written;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.iceberg.flink.sink.WriteResultSerializer;

/** The dynamic sink's result type is package-private, so it is read through its serialized form. */
final class DynamicResultReader implements ResultReader {
  private static final long serialVersionUID = 1L;
  private static final int VERSION = 1;

  private final Sink<?> stock;

  DynamicResultReader(Sink<?> stock) {
    this.stock = stock;
    StockContract.check(
        serializer().getVersion() == VERSION && new WriteResultSerializer().getVersion() == VERSION,
        "the dynamic sink's write results have format version " + VERSION);
  }

  @SuppressWarnings("unchecked") // It is only given the results of the same sink's writers.
  private SimpleVersionedSerializer<Object> serializer() {
    return ((SupportsPreCommitTopology<Object, ?>) stock).getWriteResultSerializer();
  }

  @Override
  public Written read(Object stockResult) throws IOException {
    DataInputStream in =
        new DataInputStream(new ByteArrayInputStream(serializer().serialize(stockResult)));
    Target target = new Target(in.readUTF(), in.readUTF());
    in.skipNBytes(Integer.BYTES); // The spec ID, which each file repeats.
    return ResultReader.written(
        target, new WriteResultSerializer().deserialize(VERSION, in.readAllBytes()));
  }
}
