package io.lineagesink.simulation;

import io.lineagesink.testing.MemoryCatalog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Judges the sink by what it does to tables and storage, against the true history. It shares no
 * code with the committer: of a job's state it sees only stamps, as text.
 */
final class Oracle {
  private final MemoryCatalog catalog;
  private final Contents contents;
  private final Map<String, History> histories = new HashMap<>();
  private final Map<String, File> files = new HashMap<>();
  private final Set<String> checkpointed = new HashSet<>();
  private final Set<String> everLanded = new HashSet<>();

  /** The lowest epoch in which each row ever landed. */
  private final Map<Row, Integer> landedIn = new HashMap<>();

  /** Rows whose loss a user has agreed to, by dropping their table or by a token. */
  private final Set<Row> givenUp = new HashSet<>();

  /** Where a takeover may be unable to prove anything about a restored commit. */
  private final Set<Pipeline> forgetful = new HashSet<>();

  private final Set<Row> restoredByTakeover = new HashSet<>();

  record File(
      Pipeline pipeline, Pipeline.Route route, String tableUuid, Set<Integer> rows, int flush) {}

  private record Row(Pipeline pipeline, int number) {}

  /**
   * A job's belief about one route.
   *
   * @param sawLoss whether it has seen a commit out of the branch, and never back in it
   */
  record Belief(
      String uuid,
      int epoch,
      boolean open,
      String settled,
      Map<String, List<String>> pending,
      boolean sawLoss) {}

  /** A broken promise. It is an Error, so that the committer cannot take it for a catalog's. */
  static final class Violation extends AssertionError {
    private static final long serialVersionUID = 1L;

    Violation(String message) {
      super(message);
    }
  }

  Oracle(MemoryCatalog catalog) {
    this.catalog = catalog;
    this.contents = new Contents(catalog.storage());
  }

  static void require(boolean holds, String promise, Object detail) {
    if (!holds) {
      throw new Violation(promise + ": " + detail);
    }
  }

  History history(String table) {
    return histories.computeIfAbsent(catalog.get(table).uuid(), uuid -> new History());
  }

  Contents contents() {
    return contents;
  }

  void written(String path, File file) {
    files.put(path, file);
  }

  void checkpointed(Collection<String> paths) {
    checkpointed.addAll(paths);
  }

  File file(String path) {
    return files.get(path);
  }

  boolean everLanded(String path) {
    return everLanded.contains(path);
  }

  void giveUp(String path) {
    File file = files.get(path);
    file.rows().forEach(row -> givenUp.add(new Row(file.pipeline(), row)));
  }

  void tableDropped(String table) {
    everLanded.stream()
        .filter(path -> files.get(path).route().table().equals(table))
        .forEach(this::giveUp);
  }

  void mayForgetRuns(Pipeline pipeline) {
    forgetful.add(pipeline);
  }

  /** A takeover has restored these pending files. */
  void takesOver(Pipeline pipeline, List<String> pendingFiles) {
    pendingFiles.forEach(
        path ->
            files.get(path).rows().forEach(row -> restoredByTakeover.add(new Row(pipeline, row))));
  }

  void foreignLanded(String table, Snapshot snapshot) {
    remember(table, snapshot, History.Kind.FOREIGN, null, 0, "", Set.of(), 0);
  }

  void picked(String table, Snapshot pick, History.Node of) {
    remember(
        table,
        pick,
        History.Kind.PICK,
        of.claim(),
        of.epoch(),
        of.stamp(),
        of.rows(),
        of.watermark());
  }

  /** The catalog has just applied a swap of the sink. Tells whether it only recorded a commit. */
  boolean sinkLanded(
      Pipeline pipeline, String table, TableMetadata before, List<Snapshot> snapshots) {
    checkOthersUntouched(before, catalog.get(table), snapshots);
    history(table).propertiesBeforeLast = snapshots.size() == 1 ? before.properties() : null;
    boolean recorded = false;
    for (Snapshot snapshot : snapshots) {
      recorded |= sinkLanded(pipeline, table, before, snapshot);
    }
    int bound =
        snapshots.stream()
            .flatMap(snapshot -> history(table).nodes.get(snapshot.snapshotId()).rows().stream())
            .max(Integer::compare)
            .orElse(0);
    // Rows that wait for a table that this one has replaced are refused by themselves.
    Set<Integer> elsewhere =
        files.values().stream()
            .filter(file -> file.pipeline() == pipeline && !file.tableUuid().equals(before.uuid()))
            .filter(file -> file.route().table().equals(table))
            .flatMap(file -> file.rows().stream())
            .collect(Collectors.toSet());
    String branch = snapshots.get(0).summary().get("lineage.branch");
    checkComplete(pipeline, new Pipeline.Route(table, branch), bound, elsewhere);
    return recorded;
  }

  private boolean sinkLanded(
      Pipeline pipeline, String table, TableMetadata before, Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    History.Claim claim = new History.Claim(pipeline, summary.get("lineage.branch"));
    int epoch = Integer.parseInt(summary.get("lineage.epoch"));
    long watermark = Long.parseLong(summary.getOrDefault("lineage.watermark", "-1"));
    History history = history(table);

    if (before.ref(claim.branch()) == null && history.everExpired) {
      // A published limit: to the other pipelines, their dropped branch now looks merely expired.
      everLanded.stream()
          .filter(
              path ->
                  files.get(path).pipeline() != pipeline
                      && files.get(path).route().equals(new Pipeline.Route(table, claim.branch())))
          .forEach(this::giveUp);
    }

    History.Node parent = history.nodes.get(snapshot.parentId());
    Set<String> inherited = parent == null ? Set.of() : parent.liveFiles();
    List<String> listed = listed(table, snapshot);
    require(Set.copyOf(listed).size() == listed.size(), "once: a file is listed twice", listed);
    for (String path : inherited) {
      boolean replaced =
          pipeline.style == Pipeline.Style.OVERWRITE
              && !table.equals(Pipeline.REJECTS.table())
              && files.containsKey(path)
              && files.get(path).pipeline() == pipeline;
      // Iceberg drops delete files that are older than every data file.
      boolean obsolete = path.contains("deletes");
      require(
          listed.contains(path) || replaced || obsolete, "never harmful: a file was dropped", path);
    }
    List<String> added = listed.stream().filter(path -> !inherited.contains(path)).toList();
    Set<Integer> rows = checkAdded(added, new Pipeline.Route(table, claim.branch()), pipeline);
    String stamp = summary.get("lineage.stamp");
    List<History.Node> earlier =
        parent == null
            ? List.of()
            : parent.ancestry().filter(n -> claim.equals(n.claim())).toList();
    boolean recorded = added.isEmpty() && earlier.stream().anyMatch(n -> n.stamp().equals(stamp));
    require(
        !added.isEmpty()
            || recorded
            || !givenUp.isEmpty()
            || pipeline.watermarks.idleInterval() != null,
        "an empty snapshot was committed",
        snapshot);
    checkNeverAddedAgain(table, parent, added);
    // A takeover may record a commit again, or bring the rows of one that was abandoned.
    boolean addsOnce =
        recorded || earlier.stream().allMatch(n -> !n.stamp().equals(stamp) || n.rows().isEmpty());
    for (History.Node node : earlier) {
      // A published limit: without its marks, a commit neither fences nor shows an old savepoint.
      if (history.unmarked.contains(node.id())) {
        continue;
      }
      require(
          node.epoch() < epoch || Collections.disjoint(node.rows(), rows),
          "once: rows repeat without consent",
          rows);
      if (node.kind() == History.Kind.COMMIT) {
        require(node.epoch() <= epoch, "never silent: a fenced job has committed", snapshot);
        require(node.watermark() <= watermark, "the watermark went backwards", snapshot);
        require(
            !node.stamp().equals(stamp) || (addsOnce && node.epoch() < epoch),
            "once: a commit was made twice",
            snapshot);
      }
    }
    History.Node node =
        remember(table, snapshot, History.Kind.COMMIT, claim, epoch, stamp, rows, watermark);
    Stream.concat(node.metadataFiles().stream(), added.stream())
        .forEach(
            path ->
                require(catalog.storage().paths().contains(path), "a listed file is gone", path));
    everLanded.addAll(added);
    rows.forEach(row -> landedIn.merge(new Row(pipeline, row), epoch, Math::min));
    history.disturbed.remove(claim);
    return recorded;
  }

  private void checkNeverAddedAgain(String table, History.Node parent, List<String> added) {
    for (History.Node node = parent;
        node != null && catalog.get(table).snapshot(node.id()) != null;
        node = node.parent()) {
      require(Collections.disjoint(node.liveFiles(), added), "once: a file is added again", added);
    }
  }

  private Set<Integer> checkAdded(List<String> added, Pipeline.Route route, Pipeline pipeline) {
    Set<Integer> rows = new TreeSet<>();
    for (String path : added) {
      File file = files.get(path);
      require(
          file.pipeline() == pipeline
              && file.route().equals(route)
              && file.tableUuid().equals(catalog.get(route.table()).uuid()),
          "a file went astray",
          path);
      require(checkpointed.contains(path), "once: committed before its checkpoint completed", path);
      file.rows().forEach(row -> require(rows.add(row), "once: a commit holds a row twice", row));
    }
    require(
        added.stream().noneMatch(path -> path.contains("deletes"))
            || added.stream().map(path -> files.get(path).flush()).distinct().count() == 1,
        "once: deletes share a snapshot with the rows that they delete",
        added);
    return rows;
  }

  private static void checkOthersUntouched(
      TableMetadata before, TableMetadata after, List<Snapshot> snapshots) {
    Snapshot snapshot = snapshots.get(0);
    String branch = snapshot.summary().get("lineage.branch");
    SnapshotRef ref = before.ref(branch);
    require(
        ref == null || Objects.equals(snapshot.parentId(), ref.snapshotId()),
        "never harmful: another writer's commit was dropped",
        snapshot);
    before
        .refs()
        .forEach(
            (name, old) ->
                require(
                    name.equals(branch) || old.equals(after.ref(name)),
                    "never harmful: a ref moved",
                    name));
    require(
        after.snapshots().size() == before.snapshots().size() + snapshots.size()
            && after.properties().keySet().containsAll(before.properties().keySet()),
        "never harmful: snapshots or properties were lost",
        snapshot);
  }

  /**
   * Every row of the route below the bound is in the branch, unless a user has agreed to its loss.
   */
  void checkComplete(Pipeline pipeline, Pipeline.Route route, int bound) {
    checkComplete(pipeline, route, bound, Set.of());
  }

  private void checkComplete(
      Pipeline pipeline, Pipeline.Route route, int bound, Set<Integer> except) {
    List<History.Node> commits =
        catalog.get(route.table()) == null
            ? List.of()
            : history(route.table())
                .commits(catalog.get(route.table()), new History.Claim(pipeline, route.branch()));
    int epoch = commits.isEmpty() ? 0 : commits.get(0).epoch();
    for (int number = 0; number < bound; number++) {
      Row row = new Row(pipeline, number);
      // A takeover accepts the gap that a rollback left in an earlier epoch.
      boolean excused =
          givenUp.contains(row)
              || except.contains(number)
              || (forgetful.contains(pipeline) && restoredByTakeover.contains(row))
              || landedIn.getOrDefault(row, epoch) < epoch;
      require(
          !pipeline.routeOf(number).equals(route)
              || excused
              || commits.stream().anyMatch(commit -> commit.rows().contains(row.number())),
          "never silent: a row is missing",
          row + " of " + route);
    }
  }

  /** Every file that a retained snapshot refers to. */
  Set<String> referenced(Collection<String> tables) {
    Set<String> paths = new HashSet<>();
    for (String table : tables) {
      if (catalog.get(table) != null) {
        for (Snapshot snapshot : catalog.get(table).snapshots()) {
          History.Node node = history(table).nodes.get(snapshot.snapshotId());
          paths.addAll(node.liveFiles());
          paths.addAll(node.metadataFiles());
        }
      }
    }
    return paths;
  }

  /** Whether a job that believes this has a real reason to stop. */
  boolean justifiesRefusal(Pipeline pipeline, Pipeline.Route route, Belief belief) {
    TableMetadata metadata = catalog.get(route.table());
    if (metadata == null || !metadata.uuid().equals(belief.uuid())) {
      return belief.pending().values().stream().anyMatch(paths -> !paths.isEmpty());
    }
    History.Claim claim = new History.Claim(pipeline, route.branch());
    History history = history(route.table());
    List<History.Node> commits = history.markedCommits(metadata, claim);
    boolean filesGone =
        belief.pending().entrySet().stream()
            .filter(
                pending ->
                    commits.stream().noneMatch(commit -> commit.stamp().equals(pending.getKey())))
            .anyMatch(pending -> !catalog.storage().paths().containsAll(pending.getValue()));
    // Once the newest commit has expired, nothing disproves a loss that the job has seen.
    boolean lossStands =
        belief.sawLoss() && (commits.isEmpty() || metadata.snapshot(commits.get(0).id()) == null);
    if (filesGone || lossStands || history.disturbed.contains(claim)) {
      return true;
    }
    // A takeover whose own commits were rolled back is no longer the one that its user agreed to.
    boolean undone =
        history.nodes.values().stream()
            .anyMatch(node -> claim.equals(node.claim()) && node.epoch() >= belief.epoch());
    boolean takesOver = belief.open() && !undone;
    if (commits.isEmpty()) {
      return !takesOver && (belief.settled() != null || belief.epoch() > 0);
    }
    History.Node head = commits.get(0);
    if (head.epoch() != belief.epoch()) {
      return !takesOver || head.epoch() > belief.epoch();
    }
    return !head.stamp().equals(belief.settled()) && !belief.pending().containsKey(head.stamp());
  }

  /** Whether the branch shows a commit of the job's own epoch that is beyond all that it knows. */
  boolean isAhead(Pipeline pipeline, Pipeline.Route route, Belief belief) {
    TableMetadata metadata = catalog.get(route.table());
    History.Claim claim = new History.Claim(pipeline, route.branch());
    if (metadata == null
        || !metadata.uuid().equals(belief.uuid())
        || metadata.ref(route.branch()) == null
        || belief.sawLoss()
        || history(route.table()).disturbed.contains(claim)) {
      return false;
    }
    long known =
        Stream.concat(Stream.ofNullable(belief.settled()), belief.pending().keySet().stream())
            .mapToLong(Oracle::sequence)
            .max()
            .orElse(0);
    return history(route.table()).markedCommits(metadata, claim).stream()
        .limit(1)
        .anyMatch(head -> head.epoch() == belief.epoch() && sequence(head.stamp()) > known);
  }

  private static long sequence(String stamp) {
    return Long.parseLong(stamp.substring(stamp.indexOf(':') + 1));
  }

  /** The listener has heard of each of the route's commits, and first in their order. */
  void checkHeard(Pipeline pipeline, Pipeline.Route route) {
    List<String> commits = new ArrayList<>();
    history(route.table())
        .commits(catalog.get(route.table()), new History.Claim(pipeline, route.branch()))
        .stream()
        .filter(node -> node.kind() == History.Kind.COMMIT)
        .forEach(
            node ->
                commits.add(
                    0, "%s (%s) %s".formatted(route.table(), route.branch(), node.stamp())));
    require(
        pipeline.heard.stream().filter(commits::contains).toList().equals(commits),
        "the listener has not heard of these in order",
        commits + ", but " + pipeline.heard);
  }

  private List<String> listed(String table, Snapshot snapshot) {
    return contents.paths(snapshot, catalog.get(table));
  }

  private History.Node remember(
      String table,
      Snapshot snapshot,
      History.Kind kind,
      History.Claim claim,
      int epoch,
      String stamp,
      Set<Integer> rows,
      long watermark) {
    History history = history(table);
    History.Node parent = history.nodes.get(snapshot.parentId());
    boolean sameFiles =
        parent != null && parent.metadataFiles().contains(snapshot.manifestListLocation());
    History.Node node =
        new History.Node(
            snapshot.snapshotId(),
            parent,
            history.nodes.size(),
            kind,
            sameFiles ? parent.liveFiles() : Set.copyOf(listed(table, snapshot)),
            sameFiles ? parent.metadataFiles() : contents.metadataFiles(snapshot),
            claim,
            epoch,
            stamp,
            rows,
            watermark);
    history.nodes.put(node.id(), node);
    return node;
  }
}
