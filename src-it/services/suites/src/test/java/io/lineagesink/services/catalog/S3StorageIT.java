package io.lineagesink.services.catalog;

import static io.lineagesink.services.catalog.ProxiedJob.BATCH;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.SeaweedFs;
import io.lineagesink.services.proxy.Gate;
import io.lineagesink.services.proxy.HttpCall;
import io.lineagesink.services.proxy.HttpProxy;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** S3FileIO against SeaweedFS. Here the proxy stands before the storage, not the catalog. */
@Tag("external")
class S3StorageIT {
  private static final String JDBC = JdbcCatalog.class.getName();
  private static final Path DATABASE = Build.workDirectory("s3").resolve("catalog.db");

  /** More than the two tries of one SDK call, so the sink itself must have asked again. */
  private static final int ASKED_AGAIN = 3;

  @AutoClose private static SeaweedFs server;
  @AutoClose private static Warehouse direct;

  private final Gate<HttpCall> gate = new Gate<>(call -> false);
  private final List<String> written = new CopyOnWriteArrayList<>();
  private volatile Gate.Fault<HttpCall> onCheck = gate::handle;

  @BeforeAll
  static void start() throws Exception {
    server = new SeaweedFs();
    direct = new Warehouse(JDBC, properties(HttpProxy.uri(server.port())));
  }

  @BothSinks
  void storageErrorWhileCheckingPendingFilesIsRetried(Sink sink) throws Exception {
    List<Gate.Fault<HttpCall>> errors =
        List.of(call -> call.answer(500, ""), call -> call.answer(403, ""), HttpCall::cut);
    try (ProxiedJob s = scenario(sink)) {
      String checkpoint = leavePending(s);
      Map<String, Integer> checks = new ConcurrentHashMap<>();
      onCheck =
          call -> {
            int error = (checks.merge(call.path(), 1, Integer::sum) - 1) / ASKED_AGAIN;
            if (error < errors.size()) {
              errors.get(error).play(call);
            } else {
              gate.handle(call);
            }
          };
      try (Job job = s.spec.restore(checkpoint)) {
        s.awaitRows(job, 2 * BATCH);
        assertThat(checks).containsOnlyKeys(written);
        assertThat(checks.values()).allMatch(count -> count > errors.size() * ASKED_AGAIN);
        s.finish(job);
        assertThat(job.restarts()).isZero();
      }
    }
  }

  @BothSinks
  void pendingFileThatIsGoneIsRefusedByName(Sink sink) throws Exception {
    try (ProxiedJob s = scenario(sink)) {
      String checkpoint = leavePending(s);
      String location = "s3:/" + written.get(0);
      s.table.io().deleteFile(location);
      assertThat(CatalogFaults.refusal(s, checkpoint))
          .contains(location, "lineage.abandon-pending=");
    }
  }

  /** Returns a checkpoint whose commit has not been tried. Its files are in {@link #written}. */
  private String leavePending(ProxiedJob s) {
    try (Job job = s.spec.start()) {
      s.commitBatch(job);
      written.clear();
      s.feed.add(s.name, BATCH);
      String checkpoint = job.checkpointUnnotified();
      assertThat(written).isNotEmpty();
      assertThat(s.rows()).isEqualTo(BATCH);
      return checkpoint;
    }
  }

  private ProxiedJob scenario(Sink sink) throws IOException {
    HttpProxy proxy = new HttpProxy(server.port(), this::handle);
    CatalogLoader loader =
        CatalogLoader.custom(
            Warehouse.NAME, properties(proxy.uri()), new Configuration(false), JDBC);
    return new ProxiedJob(direct, new Route(loader, gate, proxy::close), sink);
  }

  private void handle(HttpCall call) throws IOException, InterruptedException {
    boolean dataFile = call.path().contains("/data/");
    if (dataFile && call.method().equals("PUT")) {
      written.add(call.path());
    }
    if (dataFile && call.method().equals("HEAD")) {
      onCheck.play(call);
    } else {
      gate.handle(call);
    }
  }

  private static Map<String, String> properties(String endpoint) {
    Map<String, String> properties = new HashMap<>(SeaweedFs.fileIo(endpoint));
    properties.put("uri", "jdbc:sqlite:" + DATABASE + "?busy_timeout=120000&synchronous=off");
    properties.put("warehouse", "s3://" + SeaweedFs.BUCKET);
    properties.put("s3.retry.num-retries", "1");
    properties.put("s3.retry.min-wait-ms", "10");
    return properties;
  }
}
