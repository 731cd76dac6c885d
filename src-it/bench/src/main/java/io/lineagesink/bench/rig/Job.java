package io.lineagesink.bench.rig;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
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
    long rows = feed.get().released();
    await("commit its rows", () -> warehouse.metastore().awaitRows(rows, POLL_MILLIS));
  }

  /** {@return the checkpoint in which a few more rows for every table were committed} */
  public long commitRound() throws Exception {
    write(warehouse.workload().rowsPerRound());
    long checkpoint = checkpoint();
    awaitCommits();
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

  /** {@return the time from submitting the job anew until the pending rows are committed} */
  public Duration resume(String savepoint) throws Exception {
    JobGraph graph = graph();
    graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint, false));
    meter().reset();
    long start = System.currentTimeMillis();
    submit(graph);
    awaitCommits();
    await("start", this::allTasksRun);
    return Duration.ofMillis(warehouse.lastCommitMillis(0) - start);
  }

  @Override
  public void close() throws IOException {
    try (warehouse) {
      cancel();
      warehouse.checkRows(feed.get().released());
    } finally {
      feed.release();
    }
  }

  private JobGraph graph() throws IOException {
    Workload workload = warehouse.workload();
    StreamExecutionEnvironment env = rig.newEnvironment(workload.parallelism());
    contender.attach(
        env.addSource(
                new Feed.Source(feed, workload.shape(), feed.get().released()),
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
