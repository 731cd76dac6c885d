package io.lineagesink.internal.stock;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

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
}
