package io.lineagesink.internal.stock;

import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import java.util.Map;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;

/** Gives sinks without a uid setting distinct uids, the same on every submission of a job. */
final class Uids {
  private Uids() {}

  /**
   * The stock default for the first such sink, so that it adopts a stock sink's state. The stock
   * sinks cannot have a second; ours are numbered in the order in which they are appended.
   */
  static String firstFree(StreamExecutionEnvironment env, String stockDefault, String uidSuffix) {
    String setting = stockDefault;
    for (int ordinal = 2; StockGraph.hasUid(env, setting + uidSuffix); ordinal++) {
      setting = stockDefault + "#" + ordinal;
    }
    return setting;
  }

  /**
   * The operator ID of {@code IcebergSink}'s aggregator. It keeps nothing, but checkpoints of
   * merged files give it an empty state, and Flink wants an operator to restore that into. As our
   * operator's second ID it serves restores only: our state is never stored under it.
   */
  static String stockAggregatorId(String sinkUid, String uidSuffix) {
    // Flink 1.20 hashes a uid only as part of a graph.
    StreamExecutionEnvironment scratch = new StreamExecutionEnvironment();
    Transformation<Long> step = scratch.fromSequence(0, 0).getTransformation();
    step.setUid(sinkUid + ": Sink pre-commit aggregator: " + uidSuffix);
    scratch.addOperator(step);
    Map<Integer, byte[]> ids =
        new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(scratch.getStreamGraph());
    return HexFormat.of().formatHex(requireNonNull(ids.get(step.getId())));
  }
}
