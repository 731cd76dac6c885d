package io.lineagesink.services.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import javax.annotation.Nullable;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.IcebergBuild;

/**
 * Runs one job at a time on whichever Flink and Iceberg are on the class path. It reads commands of
 * tab-separated words, and answers each with a line "reply N text".
 *
 * <p>The job writes the IDs 0 to 299, 100 for each checkpoint. Each row's data names the versions
 * that wrote it.
 */
public final class JobShell {
  private static final String HOST = "127.0.0.1";
  private static final int BATCH = 100;
  private static final Semaphore EMITTED = new Semaphore(0);

  private final MiniCluster cluster;
  private final int port;
  private @Nullable JobClient job;

  private JobShell(MiniCluster cluster) throws Exception {
    this.cluster = cluster;
    this.port = cluster.getRestAddress().get().getPort();
  }

  public static void main(String[] args) throws Exception {
    Map<String, String> settings =
        Map.of("rest.address", HOST, "rest.bind-address", HOST, "jobmanager.bind-host", HOST);
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings))
                .withRandomPorts()
                .setCommonBindAddress(HOST)
                .setNumSlotsPerTaskManager(4)
                .build());
    cluster.start();
    JobShell shell = new JobShell(cluster);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    int count = 0;
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String reply;
      try {
        reply = shell.run(line.split("\t", -1));
      } catch (Exception | LinkageError e) {
        e.printStackTrace();
        reply = "error " + e.toString().replace('\n', ' ');
      }
      count++;
      System.out.println("reply " + count + " " + reply);
    }
    cluster.close();
  }

  private String run(String[] words) throws Exception {
    if (words[0].equals("start")) {
      job = build(words).executeAsync();
      return "started";
    }
    if (job == null) {
      throw new IllegalStateException("No job was started");
    }
    switch (words[0]) {
      case "savepoint" -> {
        EMITTED.acquire(BATCH);
        awaitRunning(job.getJobID());
        return job.triggerSavepoint(words[1], SavepointFormatType.CANONICAL).get();
      }
      case "cancel" -> {
        job.cancel().get();
        job.getJobExecutionResult().handle((result, cancelled) -> true).get();
      }
      case "finish" -> job.getJobExecutionResult().get();
      default -> throw new IllegalArgumentException("Unknown command " + words[0]);
    }
    return job.getJobStatus().get().name();
  }

  /**
   * After "start": SINGLE or DYNAMIC, the catalog's URI, the table, and Flink's keys and values.
   */
  private StreamExecutionEnvironment build(String[] words) {
    Map<String, String> settings = new HashMap<>();
    for (int i = 4; i < words.length; i += 2) {
      settings.put(words[i], words[i + 1]);
    }
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createRemoteEnvironment(
            HOST, port, Configuration.fromMap(settings));
    env.setParallelism(2);
    EMITTED.drainPermits();
    DataGeneratorSource<Long> ids =
        new DataGeneratorSource<>(
            id -> id, 3L * BATCH, RateLimiterStrategy.perCheckpoint(BATCH), Types.LONG);
    DataStream<RowData> rows =
        env.fromSource(ids, WatermarkStrategy.noWatermarks(), "ids")
            .uid("ids")
            .setParallelism(1)
            .map(JobShell::row);
    RestLoader catalog = new RestLoader(words[2]);
    if (words[1].equals("SINGLE")) {
      Sinks.LINEAGE.toTable(rows, catalog, words[3], "sink");
    } else {
      Sinks.LINEAGE.toTables(rows, catalog, "sink", words[3]);
    }
    return env;
  }

  /** Flink declines a savepoint while a task is starting. The caller holds the deadline. */
  private void awaitRunning(JobID id) throws Exception {
    for (; ; Thread.sleep(50)) {
      List<ExecutionState> states = new ArrayList<>();
      cluster
          .getExecutionGraph(id)
          .get()
          .getAllExecutionVertices()
          .forEach(task -> states.add(task.getExecutionState()));
      if (states.stream().allMatch(ExecutionState.RUNNING::equals)) {
        return;
      }
    }
  }

  private static RowData row(long id) {
    EMITTED.release();
    String versions = EnvironmentInformation.getVersion() + "/" + IcebergBuild.version();
    return GenericRowData.of(id, StringData.fromString(versions));
  }
}
