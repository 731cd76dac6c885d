package io.lineagesink.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.iceberg.SnapshotRef;

/**
 * A job from a {@link Feed} to a sink. Immutable: each setter returns a changed copy.
 *
 * <p>By default the job writes with parallelism 2, checkpoints only when told to, keeps every
 * checkpoint, restarts without end, and soon believes that a table is gone or rolled back.
 */
public final class JobSpec {
  private static final String INTERVAL = "execution.checkpointing.interval";
  private static final String NEVER = "10000 d";
  private static final Map<String, String> DEFAULTS =
      Map.of(
          INTERVAL,
          NEVER,
          "execution.checkpointing.externalized-checkpoint-retention",
          "RETAIN_ON_CANCELLATION",
          "execution.checkpointing.tolerable-failed-checkpoints",
          "1000",
          "execution.checkpointing.unaligned.enabled",
          "false",
          "restart-strategy.type",
          "fixed-delay",
          "restart-strategy.fixed-delay.attempts",
          "1000000",
          "restart-strategy.fixed-delay.delay",
          "100 ms");

  private final Warehouse warehouse;
  private final Path dir;
  private final List<SinkSettings.Target> targets = new ArrayList<>();
  private final Map<String, String> options = new HashMap<>();
  private final Map<String, String> flink = new HashMap<>();
  private SinkKind kind;
  private Feed feed;
  private boolean upsert;
  private int parallelism = 2;
  private Boundedness boundedness = Boundedness.CONTINUOUS_UNBOUNDED;
  private UnaryOperator<DataStream<Event>> upstream = UnaryOperator.identity();
  private @Nullable Consumer<DataStream<Event>> customSink;
  private @Nullable Cluster cluster;
  private Consumer<StreamGraph> graphEdit = graph -> {};

  /** Checkpoints and savepoints go under {@code dir}. */
  public JobSpec(SinkKind kind, Warehouse warehouse, Feed feed, Path dir) {
    this.kind = kind;
    this.warehouse = warehouse;
    this.feed = feed;
    this.dir = dir;
    flink.putAll(DEFAULTS);
    flink.put("lineage.commit.confirmation", "200 ms");
    flink.put("execution.checkpointing.dir", dir.resolve("checkpoints").toUri().toString());
  }

  /** Adds the table's main branch as a target. */
  public JobSpec table(String table) {
    return table(table, SnapshotRef.MAIN_BRANCH);
  }

  /**
   * Adds a target. A job has one single-table sink for each. A dynamic sink writes wherever its
   * events say, and needs to be told only of partitioned tables.
   */
  public JobSpec table(String table, String branch) {
    return with(copy -> copy.targets.add(new SinkSettings.Target(table, branch)));
  }

  public JobSpec sink(SinkKind newKind) {
    return with(copy -> copy.kind = newKind);
  }

  public JobSpec feed(Feed newFeed) {
    return with(copy -> copy.feed = newFeed);
  }

  /** Builds the sink by hand, in place of the {@link SinkKind}. The events have parallelism 1. */
  public JobSpec customSink(Consumer<DataStream<Event>> attach) {
    return with(copy -> copy.customSink = attach);
  }

  public JobSpec upsert(boolean enabled) {
    return with(copy -> copy.upsert = enabled);
  }

  /** The parallelism of the writers. */
  public JobSpec parallelism(int writers) {
    return with(copy -> copy.parallelism = writers);
  }

  /** Passes an option to the sink builder's {@code set}. */
  public JobSpec set(String key, String value) {
    return with(copy -> copy.options.put(key, value));
  }

  /** Sets a key of the job's Flink configuration. */
  public JobSpec flink(String key, String value) {
    return with(copy -> copy.flink.put(key, value));
  }

  /** Takes a key out of the job's Flink configuration. */
  public JobSpec without(String key) {
    return with(copy -> copy.flink.remove(key));
  }

  /** Changes the finished graph, which the sink's own checks have already passed. */
  public JobSpec editGraph(Consumer<StreamGraph> edit) {
    return with(copy -> copy.graphEdit = edit);
  }

  public JobSpec jobId(JobID id) {
    return flink("$internal.pipeline.job-id", id.toHexString());
  }

  /** Declares the source bounded. It ends with {@link Feed#end}. */
  public JobSpec bounded() {
    return with(copy -> copy.boundedness = Boundedness.BOUNDED);
  }

  public JobSpec withoutCheckpoints() {
    return with(copy -> copy.flink.remove(INTERVAL));
  }

  public JobSpec batch() {
    return bounded().withoutCheckpoints().flink("execution.runtime-mode", "BATCH");
  }

  /** Puts operators between the source and the sink. Upserts stay in order at parallelism 1. */
  public JobSpec upstream(UnaryOperator<DataStream<Event>> operators) {
    return with(copy -> copy.upstream = operators);
  }

  /** Runs there instead of on {@link Cluster#shared}. */
  public JobSpec on(Cluster ownCluster) {
    return with(copy -> copy.cluster = ownCluster);
  }

  /** Submits the job with the state of a checkpoint or savepoint, which it leaves in place. */
  public Job restore(String path) {
    return flink("execution.state-recovery.path", path).start();
  }

  /** Submits the job with empty state. */
  public Job start() {
    Cluster where = cluster == null ? Cluster.shared() : cluster;
    Remote remote = Remote.open(feed);
    StreamExecutionEnvironment env = where.environment(configuration(), parallelism);
    TypeInformation<Event> type = TypeInformation.of(Event.class);
    DataStream<Event> events =
        upstream.apply(
            env.fromSource(
                    new FeedSource(remote.id, boundedness),
                    WatermarkStrategy.noWatermarks(),
                    "feed",
                    type)
                .uid("feed")
                .setParallelism(1)
                .transform("gate", type, new CheckpointGate(remote.id))
                .uid("gate")
                .setParallelism(1));
    if (customSink == null) {
      kind.attach(events, new SinkSettings(warehouse, targets, upsert, parallelism, options));
    } else {
      customSink.accept(events);
    }
    StreamGraph graph = env.getStreamGraph();
    graphEdit.accept(graph);
    try {
      return new Job(where, env.executeAsync(graph).getJobID(), remote, dir.resolve("savepoints"));
    } catch (Exception e) {
      remote.close();
      throw new IllegalStateException("Cannot submit the job", e);
    }
  }

  private Configuration configuration() {
    Configuration configuration = Configuration.fromMap(flink);
    if (NEVER.equals(flink.get(INTERVAL))) {
      // Whatever the interval, Flink 2.3 takes a checkpoint one pause after all tasks run.
      configuration.setString("execution.checkpointing.min-pause", "365 d");
      configuration.setString("pipeline.sources.pause-until-first-checkpoint", "false");
    }
    return configuration;
  }

  private JobSpec with(Consumer<JobSpec> change) {
    JobSpec copy = new JobSpec(kind, warehouse, feed, dir);
    copy.targets.addAll(targets);
    copy.options.putAll(options);
    copy.flink.clear();
    copy.flink.putAll(flink);
    copy.graphEdit = graphEdit;
    copy.upsert = upsert;
    copy.parallelism = parallelism;
    copy.boundedness = boundedness;
    copy.upstream = upstream;
    copy.customSink = customSink;
    copy.cluster = cluster;
    change.accept(copy);
    return copy;
  }
}
