package io.lineagesink.bench.rig;

import io.lineagesink.testkit.Reporter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/** A streaming job that the benchmark feeds and checkpoints. Closing it checks its rows. */
public final class Job implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final long POLL_MILLIS = 200;

  private final Rig rig;
  private final MiniCluster flink;
  private final Contender contender;
  private final MeteredTables warehouse;
  private final Handle<Feed> feed = Handle.of(Feed.class, new Feed());
  private JobID id;
  private CompletableFuture<JobResult> result;

  Job(Rig rig, Contender contender, MeteredTables warehouse) throws Exception {
    this.rig = rig;
    this.flink = rig.flink();
    this.contender = contender;
    this.warehouse = warehouse;
    submit(graph());
    await("start", this::allTasksRun);
  }

  /** {@return the job's tables} */
  public MeteredTables warehouse() {
    return warehouse;
  }

  /** {@return what counts and delays the job's requests} */
  public Meter meter() {
    return warehouse.meter();
  }

  /** Returns once the source has emitted {@code rows} more rows. */
  public void write(long rows) throws Exception {
    feed.get().release(rows);
    int subtasks = warehouse.workload().parallelism();
    await("emit its rows", () -> feed.get().awaitEmitted(subtasks, POLL_MILLIS));
  }

  /** {@return the ID of a new checkpoint, once it is complete} */
  public long checkpoint() throws Exception {
    return flink.triggerCheckpoint(id, CheckpointType.CONFIGURED).get();
  }

  /** Returns once the tables hold all rows written so far. */
  public void awaitCommits() throws Exception {
    // Iceberg's sink also writes the rows that it then deletes by position.
    long released = feed.get().released();
    long rows =
        contender == Contender.STOCK ? released : warehouse.workload().shape().ids(released);
    await("commit its rows", () -> warehouse.metastore().awaitRows(rows, POLL_MILLIS));
  }

  /** Returns once the tables from {@code first} on hold theirs, of whole rounds of rows. */
  public void awaitCommits(int first) throws Exception {
    int tables = warehouse.workload().tables();
    long each = feed.get().released() / tables;
    await(
        "commit the rows of some tables",
        () -> {
          Thread.sleep(20);
          return IntStream.range(first, tables)
              .allMatch(table -> warehouse.metastore().rows(Workload.name(table)) >= each);
        });
  }

  /** {@return whether the tables come to hold all rows written so far within this time} */
  public boolean commitsWithin(Duration time) throws InterruptedException {
    return warehouse.metastore().awaitRows(feed.get().released(), time.toMillis());
  }

  /** Returns once the sink has also proven those commits, for which no checkpoint waits. */
  public void awaitRest() throws Exception {
    awaitCommits();
    if (contender == Contender.LINEAGE) {
      await("prove its commits", this::nothingIsPending);
    }
  }

  private boolean nothingIsPending() throws InterruptedException {
    Thread.sleep(1);
    return Reporter.all(id).entrySet().stream()
        .anyMatch(
            gauge ->
                gauge.getKey().endsWith(".lineage.pendingCommits")
                    && Reporter.value(gauge.getValue()) == 0);
  }

  /** {@return the checkpoint in which a few more rows for every table were committed} */
  public long commitRound() throws Exception {
    write(warehouse.workload().rowsPerRound());
    long checkpoint = checkpoint();
    awaitRest();
    return checkpoint;
  }

  /** {@return Flink's own record of a recent checkpoint} */
  public AbstractCheckpointStats stats(long checkpoint) throws Exception {
    return executionGraph().getCheckpointStatsSnapshot().getHistory().getCheckpointById(checkpoint);
  }

  /** {@return a savepoint that holds the last rows as pending; the job is cancelled} */
  public String suspend() throws Exception {
    String directory = rig.newDirectory().toUri().toString();
    String savepoint =
        flink.triggerSavepoint(id, directory, false, SavepointFormatType.CANONICAL).get();
    cancel();
    if (warehouse.metastore().awaitRows(feed.get().released(), 0)) {
      throw new IllegalStateException("The savepoint left nothing pending");
    }
    return savepoint;
  }

  /**
   * The times from a job's submission.
   *
   * @param flowing until every task runs, and the source has emitted new rows
   * @param checkpointed until a checkpoint that holds those is complete
   * @param committed until the savepoint's pending rows are in the tables
   */
  public record Resumed(Duration flowing, Duration checkpointed, Duration committed) {}

  /** {@return how long the job takes to go on from the savepoint, with a round of new rows} */
  public Resumed resume(String savepoint) throws Exception {
    JobGraph graph = graph();
    graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint, false));
    CompletableFuture<Long> committedAt = warehouse.metastore().reaches(feed.get().released());
    meter().reset();
    long start = System.currentTimeMillis();
    submit(graph);
    await("start", this::allTasksRun);
    write(warehouse.workload().rowsPerRound());
    long flowing = System.currentTimeMillis() - start;
    checkpoint();
    long checkpointed = System.currentTimeMillis() - start;
    awaitCommits();
    return new Resumed(
        Duration.ofMillis(flowing),
        Duration.ofMillis(checkpointed),
        Duration.ofMillis(committedAt.get() - start));
  }

  @Override
  public void close() throws IOException {
    try (warehouse) {
      cancel();
      warehouse.checkRows(warehouse.workload().shape().ids(feed.get().released()));
    } finally {
      feed.release();
    }
  }

  private JobGraph graph() throws IOException {
    Workload workload = warehouse.workload();
    StreamExecutionEnvironment env = rig.newEnvironment(workload.parallelism());
    contender.attach(
        env.fromSource(
                new RowSource(feed, workload.shape(), feed.get().released()),
                WatermarkStrategy.noWatermarks(),
                "rows",
                InternalTypeInfo.of(FlinkSchemaUtil.convert(workload.shape().schema())))
            .uid("rows"),
        workload,
        warehouse.catalogLoader());
    return env.getStreamGraph().getJobGraph();
  }

  private void submit(JobGraph graph) {
    id = flink.submitJob(graph).join().getJobID();
    result = flink.requestJobResult(id);
  }

  private void cancel() {
    if (!result.isDone()) {
      flink.cancelJob(id).join();
      result.join();
    }
  }

  private AccessExecutionGraph executionGraph() throws Exception {
    return flink.getExecutionGraph(id).get();
  }

  private boolean allTasksRun() throws Exception {
    Thread.sleep(20);
    boolean any = false;
    for (AccessExecutionVertex task : executionGraph().getAllExecutionVertices()) {
      if (task.getExecutionState() != ExecutionState.RUNNING) {
        return false;
      }
      any = true;
    }
    return any;
  }

  private void await(String goal, Callable<Boolean> reached) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!reached.call()) {
      if (result.isDone()) {
        throw new IllegalStateException(
            "The " + contender + " job ended before it could " + goal,
            result.get().getSerializedThrowable().orElse(null));
      }
      if (Instant.now().isAfter(deadline)) {
        throw new TimeoutException("The " + contender + " job did not " + goal + " in " + PATIENCE);
      }
    }
  }
}
