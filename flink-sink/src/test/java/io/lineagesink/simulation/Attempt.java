package io.lineagesink.simulation;

import io.lineagesink.internal.commit.CommitSettings;
import io.lineagesink.internal.commit.Committer;
import io.lineagesink.internal.commit.TableSource;
import io.lineagesink.internal.format.StateCodec;
import io.lineagesink.internal.operator.Aggregator;
import io.lineagesink.internal.operator.SinkCore;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Written;
import io.lineagesink.testing.PendingFiles;
import io.lineagesink.testing.RecordedEvents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;

/**
 * One attempt of a job: the production aggregator, codec and committer, and a model of the writers.
 */
final class Attempt {
  final SinkCore core;
  final Ledger ledger;

  /** The files that this attempt has written, in order. */
  final List<String> written = new ArrayList<>();

  final List<Job.Checkpoint> inFlight = new ArrayList<>();
  final List<Long> unnotified = new ArrayList<>();
  int offset;
  long checkpointId;
  boolean busy;

  /** Whether the tables, as the current call has seen them, give a real reason to stop. */
  boolean mayRefuse;

  private final World world;
  private final Job job;
  private int flushed;

  Attempt(World world, Job job) {
    this.world = world;
    this.job = job;
    Job.Checkpoint from = job.latest;
    // Flink goes on from the restored ID, and so uses IDs again.
    checkpointId = from == null ? 0 : from.id();
    offset = from == null ? 0 : from.offset();
    flushed = offset;
    ledger =
        from == null
            ? Ledger.fresh(Lineage.fresh(job.jobId, job.nonce, "operator"))
            : StateCodec.decode(from.state());
    long random = world.dice.anyLong();
    Run run =
        job.batch
            ? Run.withoutCheckpoints(job.jobId, random, job.nonce)
            : Run.withCheckpoints(job.jobId, random);
    CommitSettings settings =
        new CommitSettings(
            Job.TIMEOUT,
            Duration.ofSeconds(1),
            Duration.ofSeconds(4),
            4,
            job.acceptRewind,
            job.abandonPending,
            Map.of());
    TableSource tables =
        world.catalog.source(new FaultyNetwork(world, job.pipeline, this::observe));
    Committable.Mode mode =
        job.pipeline.style == Pipeline.Style.OVERWRITE
            ? Committable.Mode.OVERWRITE
            : Committable.Mode.ADD;
    core =
        new SinkCore(
            ledger,
            new Aggregator(ledger, run, mode),
            new Committer(ledger, run, settings, tables, world.machine, new RecordedEvents()),
            job.fixed);
  }

  /** The writers close their files for the next checkpoint ID. */
  void flush() {
    checkpointId++;
    int flush = world.nextName();
    int writers = 1 + world.dice.below(2);
    Map<Pipeline.Route, Map<Integer, Set<Integer>>> rows = new LinkedHashMap<>();
    for (; flushed < offset; flushed++) {
      rows.computeIfAbsent(job.pipeline.routeOf(flushed), route -> new TreeMap<>())
          .computeIfAbsent(flushed % writers, writer -> new TreeSet<>())
          .add(flushed);
    }
    rows.forEach(
        (route, byWriter) -> byWriter.values().forEach(numbers -> write(route, numbers, flush)));
  }

  private void write(Pipeline.Route route, Set<Integer> rows, int flush) {
    if (job.fixed == null) {
      world.createIfMissing(route.table());
    }
    int partition = job.pipeline.number;
    String name = "memory:/data/" + world.nextName();
    PendingFile data = PendingFiles.data(name + "-rows", partition, rows.size());
    List<PendingFile> files = new ArrayList<>(List.of(data));
    int version = world.formatVersion(route.table());
    if (job.pipeline.style == Pipeline.Style.UPSERT && version > 1) {
      files.add(
          world.dice.chance(50)
              ? PendingFiles.equalityDeletes(name + "-deletes", partition)
              : version == 2
                  ? PendingFiles.positionDeletes(name + "-deletes", partition, data.path())
                  : PendingFiles.deletionVector(name + "-deletes", partition, data.path()));
    }
    for (PendingFile file : files) {
      world.catalog.storage().touch(file.path());
      world.oracle.written(
          file.path(),
          new Oracle.File(job.pipeline, route, file.isData() ? rows : Set.of(), flush));
      written.add(file.path());
    }
    core.add(new Written(new Target(route.table(), route.branch()), "", files), checkpointId);
  }

  List<String> pendingFiles() {
    return ledger.targets().stream()
        .flatMap(state -> state.pending().stream())
        .flatMap(committable -> paths(committable).stream())
        .toList();
  }

  private static List<String> paths(Committable committable) {
    return committable.files().stream().map(PendingFile::path).toList();
  }

  void observe() {
    for (TargetState state : ledger.targets()) {
      Oracle.Belief belief =
          new Oracle.Belief(
              state.tableUuid(),
              ledger.epoch(),
              state.confirmedEpoch() < ledger.epoch(),
              Objects.toString(state.settled(), null),
              state.pending().stream()
                  .collect(Collectors.toMap(c -> c.stamp().toString(), Attempt::paths)));
      Pipeline.Route route = new Pipeline.Route(state.target().table(), state.target().branch());
      mayRefuse |= world.oracle.justifiesRefusal(job.pipeline, route, belief);
    }
    if (job.fixed != null) {
      TableMetadata table = world.catalog.get(job.fixed.table());
      mayRefuse |= table != null && !table.uuid().equals(job.fixed.tableUuid());
    }
  }
}
