package io.lineagesink.adoption;

import static io.lineagesink.testkit.Reporter.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.lineagesink.api.CommitListener;
import io.lineagesink.api.LineageCommit;
import io.lineagesink.testkit.Event;
import io.lineagesink.testkit.Fault;
import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Reporter;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an operator sees: metrics, log lines, the listener, the watermark and the summary. */
class ObservingIT extends SideBySide {
  private static final String OURS = "ours: Lineage committer";
  private static final String PER_TABLE = "lineage.table.lake.db.t.";

  /** Static, because the listener is serialized with the job. */
  private static final List<LineageCommit> HEARD = new CopyOnWriteArrayList<>();

  @BeforeEach
  void prepare() {
    createTable(TABLE);
    HEARD.clear();
  }

  @Test
  void theStockMetricsKeepTheirNamesAndValues() throws IOException {
    try (Warehouse other = warehouse("b")) {
      other.createTable(TABLE);
      JobSpec both =
          job(
              events -> {
                upsert(Maker.STOCK, events)
                    .call("uidSuffix", "stock")
                    .call("writeParallelism", 1)
                    .call("tableLoader", other.tableLoader(TABLE))
                    .append();
                upsert(Maker.LINEAGE, events)
                    .call("uidSuffix", "ours")
                    .call("writeParallelism", 1)
                    .append();
              });
      try (Job job = both.start()) {
        for (int i = 0; i < 2; i++) {
          feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, i, 6);
          job.checkpoint();
        }
        String rows = "IcebergFilesCommitter.table.lake.db.t.committedDeleteFilesRecordCount";
        job.await(
            "both have counted",
            () ->
                value(job, "stock: Committer", "successfulCommittables") == 2
                    && value(job, OURS, rows) == 12);
        job.awaitSettled(TABLE);
        // Iceberg's committer passes a barrier only once the commits before it are done.
        job.savepoint();

        Map<String, Long> stock = Reporter.read(job, "stock: Committer");
        Map<String, Long> ours = Reporter.read(job, OURS);
        assertThat(ours.keySet()).containsAll(stock.keySet());
        stock
            .keySet()
            .removeIf(
                name -> !name.matches(".*Count|(successful|failed|retried|already.*)Committables"));
        assertThat(stock).hasSize(10).containsEntry(rows, 12L);
        assertThat(ours).containsAllEntriesOf(stock).containsEntry("totalCommittables", 2L);
      }
    }
  }

  @Test
  void faultsShowInOurMetrics() {
    JobSpec spec =
        job(
            Maker.LINEAGE,
            Kind.SINGLE,
            sink -> sink.call("uidSuffix", "ours").set("lineage.commit.backoff.max", "100 ms"));
    try (Job job = spec.start()) {
      Fault lost = warehouse.faults().inject(Fault.lostResponse());
      feed.add(TABLE, 6);
      job.checkpoint();
      job.await(
          "the commit is counted", () -> value(job, OURS, PER_TABLE + "recognisedCommits") == 1);
      assertThat(lost.fired()).isEqualTo(1);
      assertThat(Reporter.read(job, OURS))
          .containsEntry("lineage.commits", 1L)
          .containsEntry(PER_TABLE + "unknownOutcomes", 1L);

      warehouse.faults().inject(Fault.lostRequest().always());
      feed.add(TABLE, 6);
      String state = job.checkpoint();
      awaitStuck(job);
      job.cancel();

      // The gauges also tell of a commit that is stuck in the restore.
      try (Job restored = spec.restore(state)) {
        awaitStuck(restored);
        warehouse.faults().heal();
        restored.await(
            "nothing is pending", () -> value(restored, OURS, "pendingCommittables") == 0);
        assertThat(Reporter.read(restored, OURS))
            .containsEntry(PER_TABLE + "pendingCommits", 0L)
            .containsEntry(PER_TABLE + "oldestPendingAgeMs", 0L);
      }
    }
    assertOnce(TABLE);
  }

  @ParameterizedTest
  @EnumSource
  void eachCommitIsLoggedAndHeardEvenIfTheListenerFails(Kind kind) {
    CommitListener failing =
        commit -> {
          HEARD.add(commit);
          throw new IOException("The listener's own trouble");
        };
    try (LogLines log = new LogLines();
        Job job = job(Maker.LINEAGE, kind, sink -> sink.call("commitListener", failing)).start()) {
      feed.add(TABLE, 6);
      job.checkpoint();
      job.await("the first call", () -> HEARD.size() == 1);
      job.failover();
      feed.add(TABLE, 4);
      job.stopWithSavepoint();

      assertThat(job.restarts()).isEqualTo(1);
      assertOnce(TABLE);
      List<Snapshot> snapshots = ourSnapshots(TABLE);
      assertThat(snapshots).hasSize(2);
      assertThat(HEARD)
          .extracting(
              commit -> commit.snapshotId().orElseThrow(),
              LineageCommit::stamp,
              LineageCommit::rowCount,
              LineageCommit::recovered)
          .containsExactly(
              tuple(snapshots.get(0).snapshotId(), stamp(snapshots.get(0)), 6L, false),
              tuple(snapshots.get(0).snapshotId(), stamp(snapshots.get(0)), 6L, true),
              tuple(snapshots.get(1).snapshotId(), stamp(snapshots.get(1)), 4L, false));
      assertThat(HEARD.get(1).id()).isEqualTo(HEARD.get(0).id()).isNotEqualTo(HEARD.get(2).id());
      assertThat(log.containing(", stamp "))
          .containsExactly(
              line("Committed to", snapshots.get(0)),
              line("Recognised a commit to", snapshots.get(0)),
              line("Committed to", snapshots.get(1)));
      assertThat(log.containing("WARN The commit listener failed")).hasSize(3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theWatermarkIsInTheSummaryAndNeverGoesBack(Kind kind) {
    JobSpec spec =
        job(Maker.LINEAGE, kind, UnaryOperator.identity()).upstream(ObservingIT::idsAsTime);
    String state;
    try (Job job = spec.start()) {
      feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 1000, 6);
      state = job.stopWithSavepoint();
    }
    try (Job job = spec.restore(state)) {
      // Flink forgets watermarks on restore, so these rows bring an earlier one.
      feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 10, 6);
      commit(job, TABLE);
      feed.addKeys(TABLE, SnapshotRef.MAIN_BRANCH, 2000, 6);
      job.stopWithSavepoint();
    }

    assertThat(ourSnapshots(TABLE))
        .map(snapshot -> snapshot.summary().get("lineage.watermark"))
        .containsExactly("1005", "1005", "2005");
  }

  @ParameterizedTest
  @EnumSource
  void snapshotPropertiesCannotSetOurKeys(Kind kind) {
    Map<String, String> properties = new HashMap<>();
    Stream.of(
            "lineage.id",
            "lineage.epoch",
            "lineage.stamp",
            "lineage.table",
            "lineage.branch",
            "lineage.watermark",
            "flink.job-id",
            "flink.operator-id",
            "flink.max-committed-checkpoint-id",
            "team")
        .forEach(key -> properties.put(key, "mine"));
    try (Job job =
        job(Maker.LINEAGE, kind, sink -> sink.call("snapshotProperties", properties)).start()) {
      feed.add(TABLE, 6);
      job.stopWithSavepoint();
    }

    assertOnce(TABLE);
    assertThat(ourSnapshots(TABLE).get(0).summary().entrySet())
        .filteredOn(property -> property.getValue().equals("mine"))
        .containsExactly(entry("team", "mine"));
  }

  private Calls upsert(Maker maker, DataStream<Event> events) {
    return sink(maker, Kind.SINGLE, events)
        .call("upsert", true)
        .call("equalityFieldColumns", List.of("id"));
  }

  private static void awaitStuck(Job job) {
    job.await(
        "the stuck commit shows",
        () ->
            Stream.of("lineage.", PER_TABLE)
                .allMatch(
                    group ->
                        value(job, OURS, group + "retries") > 1
                            && value(job, OURS, group + "pendingCommits") == 1
                            && value(job, OURS, group + "oldestPendingAgeMs") > 0));
  }

  private static String stamp(Snapshot snapshot) {
    return snapshot.summary().get("lineage.stamp");
  }

  private static String line(String verb, Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    return "INFO %s %s (main): lineage %s, stamp %s, snapshot %d, %s rows"
        .formatted(
            verb,
            summary.get("lineage.table"),
            summary.get("lineage.id"),
            stamp(snapshot),
            snapshot.snapshotId(),
            summary.get("added-records"));
  }

  private static DataStream<Event> idsAsTime(DataStream<Event> events) {
    return events.assignTimestampsAndWatermarks(
        WatermarkStrategy.<Event>forGenerator(context -> new AfterEachEvent())
            .withTimestampAssigner((event, previous) -> event.id()));
  }

  private static final class AfterEachEvent implements WatermarkGenerator<Event> {
    @Override
    public void onEvent(Event event, long timestamp, WatermarkOutput output) {
      output.emitWatermark(new Watermark(timestamp));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
