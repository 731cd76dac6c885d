package io.lineagesink.services.catalog;

import static io.lineagesink.services.catalog.ProxiedJob.BATCH;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.JavaServer;
import io.lineagesink.services.proxy.Exchange;
import io.lineagesink.services.proxy.Gate;
import io.lineagesink.services.proxy.HttpCall;
import io.lineagesink.services.proxy.HttpProxy;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.JobStatus;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

/** The common faults, and those that only HTTP has. */
class RestCatalogIT extends CatalogFaults {
  @AutoClose private static JavaServer server;
  @AutoClose private static Warehouse direct;

  private final Gate<HttpCall> gate = new Gate<>(HttpCall::addsData);

  @BeforeAll
  static void start() throws Exception {
    server = JavaServer.rest();
    direct = new Warehouse(RESTCatalog.class.getName(), server.restProperties());
  }

  @Override
  Warehouse direct() {
    return direct;
  }

  @Override
  Route newRoute() throws IOException {
    return route(gate::handle, Map.of());
  }

  @Override
  void provokeConflict(Exchange applied) throws IOException {
    ((HttpCall) applied).fail(503, "Try again");
  }

  @Override
  void assertConflict(List<String> answers) {
    assertThat(answers).contains("409");
  }

  @BothSinks
  void errorStatusBeforeOrAfterApplyingCommitsOnce(Sink sink) throws Exception {
    try (ProxiedJob s = scenario(sink);
        Job job = s.spec.start()) {
      for (int status : List.of(429, 500, 502, 503, 504)) {
        for (boolean applied : List.of(false, true)) {
          s.checkpointInto(
              job,
              gate.onNextCommit(
                  commit -> {
                    if (applied) {
                      commit.deliver();
                    }
                    commit.fail(status, "Injected");
                  }));
          // The client may still send this commit again, and that must not take the next fault.
          s.commitBatch(job);
        }
      }
      s.finish(job);
      assertThat(job.restarts()).isZero();
    }
  }

  @BothSinks
  void requestDelayedPastTheClientsTimeoutCommitsOnce(Sink sink) throws Exception {
    Route route = route(gate::handle, Map.of("rest.client.socket-timeout-ms", "5000"));
    try (ProxiedJob s = new ProxiedJob(direct, route, sink);
        Job job = s.spec.start()) {
      s.commitBatch(job);
      CompletableFuture<Long> landed =
          gate.onNextCommit(held -> {}).thenCompose(s::landBeforeNextCommit);
      s.checkpointInto(job, landed);
      assertThat(landed).isCompletedWithValue(2L * BATCH);
      s.finish(job);
      assertThat(job.restarts()).isZero();
    }
  }

  @BothSinks
  void silentServerRestartsTheJobThenCommitsOnce(Sink sink) throws Exception {
    try (ProxiedJob s = scenario(sink);
        Job job = s.spec.flink("lineage.commit.timeout", "3 s").start()) {
      s.commitBatch(job);
      s.checkpointInto(job, gate.onNextCommit(commit -> gate.goSilent()));
      // The second restart shows that tasks do not hang while they start, either.
      job.awaitRestarts(job.restarts() + 2);
      assertThat(job.lastFailure()).contains("CommitTimeoutException");

      gate.reopen();
      s.awaitRows(job, 2 * BATCH);
      s.finish(job);
    }
  }

  @BothSinks
  void silentServerDoesNotHangCancellation(Sink sink) throws Exception {
    try (ProxiedJob s = scenario(sink)) {
      String checkpoint;
      try (Job job = s.spec.flink("lineage.commit.timeout", "1 h").start()) {
        s.commitBatch(job);
        checkpoint = s.checkpointInto(job, gate.onNextCommit(commit -> gate.goSilent()));
        assertCancels(job);
      }

      // Now the writers meet the silence too, while they start. With this option they always do.
      s.options.put("table-refresh-interval", "1 ms");
      gate.reopen();
      try (Job job = s.spec.flink("lineage.commit.timeout", "1 h").restore(checkpoint)) {
        s.finish(job);
        // This waits for the committer's last read, which must not count as a starting task's.
        job.awaitSettled(s.name);
        job.checkpoint();
        gate.goSilent();
        int before = gate.turnedAway();
        job.failover();
        job.await("a starting task calls the catalog", () -> gate.turnedAway() > before);
        assertCancels(job);
      }
    }
  }

  @BothSinks
  void tokenIsRenewedWhenItsLifetimeEnds(Sink sink) throws Exception {
    Tokens tokens = new Tokens(Duration.ofSeconds(5));
    try (ProxiedJob s = new ProxiedJob(direct, authenticated(tokens), sink);
        Job job = s.spec.start()) {
      CompletableFuture<HttpCall> first =
          gate.onNextCommit(
              commit -> {
                commit.deliver();
                commit.relay();
              });
      s.checkpointInto(job, first);
      String token = first.get().header("Authorization");
      assertThat(token).startsWith("Bearer ");
      // A stock writer that loads its table while the first renewal is late may fail before this.
      int restarts = job.restarts();
      job.await("the first commit's token expires", () -> !tokens.isLive(token));
      s.finish(job);
      assertThat(job.restarts()).isEqualTo(restarts);
    }
  }

  @BothSinks
  void tokenThatExpiresEarlyIsReplacedWithoutRestart(Sink sink) throws Exception {
    Tokens tokens = new Tokens(Duration.ofHours(1));
    try (ProxiedJob s = new ProxiedJob(direct, authenticated(tokens), sink);
        Job job = s.spec.start()) {
      s.commitBatch(job);
      s.checkpointInto(
          job,
          gate.onNextCommit(
              commit -> {
                tokens.expireAll();
                tokens.handle(commit, gate);
              }));
      s.awaitRows(job, 2 * BATCH);
      assertThat(tokens.rejected()).isPositive();
      s.finish(job);
      assertThat(job.restarts()).isZero();
    }
  }

  @BothSinks
  void forbiddenPropertiesAreNamedAndLandOnceGranted(Sink sink) throws Exception {
    AtomicBoolean granted = new AtomicBoolean();
    Gate.Fault<HttpCall> policy =
        call -> {
          if (!granted.get() && call.body().contains("\"set-properties\"")) {
            call.fail(403, "Not allowed");
          } else {
            gate.handle(call);
          }
        };
    try (ProxiedJob s = new ProxiedJob(direct, route(policy, Map.of()), sink);
        Job job = s.spec.flink("lineage.commit.timeout", "3 s").start()) {
      s.checkpointBatch(job);
      job.await(
          "the error names the privilege", () -> job.lastFailure().contains("table properties"));
      assertThat(job.lastFailure()).contains(s.name);
      assertThat(s.rows()).isZero();

      granted.set(true);
      s.awaitRows(job, BATCH);
      s.finish(job);
    }
  }

  private static void assertCancels(Job job) {
    job.cancel();
    assertThat(job.status()).isEqualTo(JobStatus.CANCELED);
  }

  private Route authenticated(Tokens tokens) throws IOException {
    return route(call -> tokens.handle(call, gate), Map.of("credential", "client:dummy"));
  }

  private Route route(Gate.Fault<HttpCall> handler, Map<String, String> more) throws IOException {
    HttpProxy proxy = new HttpProxy(server.port(), handler);
    Map<String, String> properties = new HashMap<>(server.restProperties());
    properties.putAll(more);
    properties.put("uri", proxy.uri());
    properties.put("oauth2-server-uri", proxy.uri() + Tokens.PATH);
    properties.put("rest.client.max-retries", "1");
    return new Route(
        CatalogLoader.rest(Warehouse.NAME, new Configuration(false), properties),
        gate,
        proxy::close);
  }
}
