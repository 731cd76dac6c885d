package io.lineagesink.internal.stock;

import io.lineagesink.api.CommitListener;
import io.lineagesink.internal.commit.CommitSettings;
import io.lineagesink.internal.operator.FixedTarget;
import io.lineagesink.internal.operator.OperatorSettings;
import io.lineagesink.internal.protocol.Committable;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.iceberg.flink.FlinkWriteConf;

/**
 * What both builders collect.
 *
 * @param writeOptions the stock options, as the stock builder has been given them
 */
public record SinkSettings(
    CommitSettings commit,
    @Nullable CommitListener listener,
    int maxMetricTables,
    Map<String, String> writeOptions,
    ReadableConfig flinkConf) {

  OperatorSettings forOperator(
      FlinkWriteConf conf,
      OperatorSettings.TableSourceFactory tables,
      @Nullable FixedTarget fixed) {
    Committable.Mode mode =
        conf.overwriteMode() ? Committable.Mode.OVERWRITE : Committable.Mode.ADD;
    return new OperatorSettings(commit, mode, tables, fixed, listener, maxMetricTables);
  }
}
