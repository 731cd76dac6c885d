package io.lineagesink.adoption;

import io.lineagesink.testkit.Job;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Keeps the metrics of running operators, as a monitoring system would see them. */
public final class Reporter implements MetricReporter, MetricReporterFactory {
  static final Map<String, String> SETTINGS =
      Map.of(
          "metrics.reporter.test.factory.class",
          Reporter.class.getName(),
          "metrics.scope.operator",
          "<job_id>.<subtask_index>.<operator_name>");

  private static final Map<String, Metric> METRICS = new ConcurrentHashMap<>();

  /** The counters and gauges of the operator's first subtask, by their names below it. */
  static Map<String, Long> read(Job job, String operatorName) {
    String scope = scope(job, operatorName);
    Map<String, Long> values = new TreeMap<>();
    METRICS.keySet().stream()
        .filter(identifier -> identifier.startsWith(scope))
        .map(identifier -> identifier.substring(scope.length()))
        .forEach(name -> values.put(name, value(job, operatorName, name)));
    return values;
  }

  /** One of them, or -1 if it is not there. */
  static long value(Job job, String operatorName, String name) {
    Metric metric = METRICS.get(scope(job, operatorName) + name);
    if (metric instanceof Counter counter) {
      return counter.getCount();
    }
    return metric instanceof Gauge<?> gauge && gauge.getValue() instanceof Number number
        ? number.longValue()
        : -1;
  }

  private static String scope(Job job, String operatorName) {
    return job.id() + ".0." + operatorName + ".";
  }

  private static String identifier(String name, MetricGroup group) {
    return String.join(".", group.getScopeComponents()) + "." + name;
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    METRICS.put(identifier(name, group), metric);
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    METRICS.remove(identifier(name, group), metric);
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
