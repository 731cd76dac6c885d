package io.lineagesink.simulation;

import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.MemoryCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;

/** The catalog, the clock and the pipelines of one schedule. */
final class World {
  final Dice dice;
  final MemoryCatalog catalog;
  final Oracle oracle;
  final ManualMachine machine = new ManualMachine();
  final List<String> tables = new ArrayList<>();
  final List<Pipeline> pipelines = new ArrayList<>();

  /** Commits that have timed out at the client, and may still land. */
  final List<Delayed> delayed = new ArrayList<>();

  /** Calls into the sink that have not returned. Other steps happen in the middle of them. */
  int callsInProgress;

  long downUntil;
  Runnable interleave = () -> {};
  private final Map<String, Integer> formatVersions = new HashMap<>();
  private int names;

  record Delayed(Pipeline pipeline, MemoryCatalog.Request request) {}

  World(long seed) {
    dice = new Dice(seed);
    MemoryCatalog.Kind kind = dice.pick(List.of(MemoryCatalog.Kind.values()));
    catalog = new MemoryCatalog(kind);
    oracle = new Oracle(catalog);
    for (int i = dice.below(2); i >= 0; i--) {
      String table = "db.t" + i;
      tables.add(table);
      formatVersions.put(table, 1 + dice.below(3));
      createIfMissing(table);
      dice.note(kind + " " + table + " v" + formatVersion(table));
    }
  }

  int formatVersion(String table) {
    return formatVersions.get(table);
  }

  void createIfMissing(String table) {
    if (catalog.get(table) == null) {
      catalog.create(table, formatVersion(table));
    }
  }

  int nextName() {
    return names++;
  }

  Pipeline newPipeline() {
    List<Pipeline.Route> routes =
        IntStream.range(0, 1 + dice.below(3))
            .mapToObj(
                i -> new Pipeline.Route(dice.pick(tables), dice.chance(70) ? "main" : "audit"))
            .distinct()
            .toList();
    Pipeline.Style style =
        dice.chance(70)
            ? Pipeline.Style.APPEND
            : dice.chance(80) ? Pipeline.Style.UPSERT : Pipeline.Style.OVERWRITE;
    Pipeline pipeline =
        new Pipeline(
            pipelines.size(),
            routes,
            style,
            routes.size() == 1 && dice.chance(60),
            dice.chance(15));
    pipelines.add(pipeline);
    dice.note(pipeline + ": " + style + " " + routes + (pipeline.alwaysAccepts ? " always" : ""));
    return pipeline;
  }

  /** No commit is on its way, so files can be cleaned up without breaking one. */
  boolean atRest() {
    return callsInProgress == 0 && delayed.isEmpty();
  }

  /** Applies a commit of the sink, and has the oracle judge it. */
  void apply(Pipeline pipeline, MemoryCatalog.Request request) {
    TableMetadata before = catalog.get(request.table);
    request.apply();
    Snapshot snapshot = request.snapshot();
    Map<String, String> summary = snapshot.summary();
    dice.fired(
        Fault.COMMIT_LANDED,
        "%s %s %s: snapshot %d, epoch %s, stamp %s"
            .formatted(
                pipeline,
                request.table,
                summary.get("lineage.branch"),
                snapshot.snapshotId(),
                summary.get("lineage.epoch"),
                summary.get("lineage.stamp")));
    try {
      oracle.sinkLanded(pipeline, request.table, before, snapshot);
    } catch (RuntimeException e) {
      throw new AssertionError("The snapshot cannot be read", e);
    }
  }

  void landOneDelayed() {
    Delayed late = delayed.remove(dice.below(delayed.size()));
    try {
      apply(late.pipeline(), late.request());
      dice.fired(Fault.LATE_LANDING, "");
    } catch (CommitFailedException e) {
      dice.note("a delayed commit was rejected");
    }
  }
}
