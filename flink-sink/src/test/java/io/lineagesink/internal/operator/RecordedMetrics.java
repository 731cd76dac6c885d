package io.lineagesink.internal.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/** A metric group that keeps what is registered below it, by dotted name. */
final class RecordedMetrics extends UnregisteredMetricsGroup {
  private final String prefix;
  private final Map<String, Metric> all;

  RecordedMetrics() {
    this("", new TreeMap<>());
  }

  private RecordedMetrics(String prefix, Map<String, Metric> all) {
    this.prefix = prefix;
    this.all = all;
  }

  Map<String, Metric> all() {
    return all;
  }

  long value(String name) {
    return all.get(name) instanceof Counter counter
        ? counter.getCount()
        : ((Number) ((Gauge<?>) all.get(name)).getValue()).longValue();
  }

  @Override
  public Counter counter(String name) {
    return counter(name, new SimpleCounter());
  }

  @Override
  public <C extends Counter> C counter(String name, C counter) {
    return register(name, counter);
  }

  @Override
  public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
    return register(name, gauge);
  }

  @Override
  public MetricGroup addGroup(String name) {
    return new RecordedMetrics(prefix + name + ".", all);
  }

  @Override
  public MetricGroup addGroup(String key, String value) {
    return addGroup(key).addGroup(value);
  }

  private <M extends Metric> M register(String name, M metric) {
    assertThat(all.put(prefix + name, metric)).as("an earlier " + name).isNull();
    return metric;
  }
}
