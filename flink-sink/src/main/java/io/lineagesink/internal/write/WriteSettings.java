package io.lineagesink.internal.write;

import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkWriteConf;

/**
 * What routers and writers are built with.
 *
 * @param options the write options of Iceberg's sink
 * @param bufferSize each writer's budget, or null for a share of the heap
 * @param refreshInterval how long a writer may use a table before it reads it again
 */
public record WriteSettings(
    Map<String, String> options,
    Configuration flinkConf,
    @Nullable MemorySize bufferSize,
    Duration refreshInterval)
    implements Serializable {

  /** Well within the hour that vended credentials usually last. */
  public static final Duration DEFAULT_REFRESH = Duration.ofMinutes(5);

  FlinkWriteConf conf(Table table) {
    return new FlinkWriteConf(table, options, flinkConf);
  }
}
