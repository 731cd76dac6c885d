package io.lineagesink.services.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.JavaServer;
import io.lineagesink.services.process.Ports;
import io.lineagesink.services.proxy.Exchange;
import io.lineagesink.services.proxy.Protocol;
import io.lineagesink.services.proxy.TcpProxy;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.hive.HiveCatalog;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

/** Runs without Hive locks: only then does the metastore compare before it swaps. */
class HiveCatalogIT extends CatalogFaults {
  private static final String LOCKS = "engine.hive.lock-enabled";

  @AutoClose private static JavaServer server;
  @AutoClose private static Warehouse direct;

  @BeforeAll
  static void start() throws Exception {
    server = JavaServer.hive();
    direct =
        new Warehouse(
            HiveCatalog.class.getName(),
            Map.of(
                "uri",
                uri(server.port()),
                "warehouse",
                "file://" + Build.workDirectory("hive"),
                "table-default." + LOCKS,
                "false"));
  }

  @Override
  Warehouse direct() {
    return direct;
  }

  @Override
  Route newRoute() throws IOException {
    TcpProxy proxy = new TcpProxy(server.port(), Protocol.THRIFT, "alter_table");
    Map<String, String> properties = Map.of("uri", uri(proxy.port()));
    return new Route(
        CatalogLoader.hive(Warehouse.NAME, new Configuration(false), properties),
        proxy.gate(),
        proxy::close);
  }

  @Override
  void assertConflict(List<String> answers) {
    assertThat(answers).anyMatch(answer -> answer.contains("The table has been modified"));
  }

  @BothSinks
  void lostResponseUnderHiveLocksCommitsOnce(Sink sink) throws Exception {
    try (ProxiedJob s = scenario(sink)) {
      s.table.updateProperties().set(LOCKS, "true").commit();
      try (Job job = s.spec.start()) {
        s.commitBatch(job);
        s.checkpointInto(
            job,
            s.gate.onNextCommit(
                commit -> {
                  commit.deliver();
                  commit.cut();
                }));
        s.finish(job);
      }
    }
  }

  /** With locks, the metastore takes a late request as it is, and so drops the commits since. */
  @BothSinks
  void lateLandingUnderHiveLocksIsRefusedAsARollback(Sink sink) throws Exception {
    try (ProxiedJob s = scenario(sink)) {
      s.table.updateProperties().set(LOCKS, "true").commit();
      try (Job job = s.spec.start()) {
        s.commitBatch(job);
        CompletableFuture<? extends Exchange> held = s.gate.onNextCommit(Exchange::cut);
        s.checkpointInto(job, held);
        s.commitBatch(job);
        // A checkpoint passes the committer only once that has seen its last commit in the table.
        job.checkpoint();
        held.get().deliver();
        assertThat(s.rows()).isEqualTo(2 * ProxiedJob.BATCH);

        s.checkpointBatch(job);
        assertThat(job.awaitFailure()).contains("CommitRefusedException", s.name);
        assertThat(s.rows()).isEqualTo(2 * ProxiedJob.BATCH);
      }
    }
  }

  private static String uri(int port) {
    return "thrift://" + Ports.HOST + ":" + port;
  }
}
