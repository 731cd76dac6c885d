package io.lineagesink.adoption;

import io.lineagesink.DynamicLineageSink;
import io.lineagesink.LineageSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;

/** Whose sinks a job uses. The class name is all that differs, so builders are called by name. */
enum Maker {
  STOCK(IcebergSink.class, DynamicIcebergSink.class),
  LINEAGE(LineageSink.class, DynamicLineageSink.class);

  private final Class<?> single;
  private final Class<?> dynamic;

  Maker(Class<?> single, Class<?> dynamic) {
    this.single = single;
    this.dynamic = dynamic;
  }

  /** The single-table sink's class, whose static methods start a builder. */
  Calls single() {
    return new Calls(single);
  }

  Calls dynamic(DataStream<?> input) {
    return new Calls(dynamic).call("forInput", input);
  }
}
