package io.lineagesink.simulation;

import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.OtherTools;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Other writers, maintenance and people. They stay within the published limits: nothing is expired
 * that would make a rollback look like expiry, and no file is removed under a running commit.
 */
final class Outsiders {
  private final World world;
  private final Dice dice;
  private final MemoryCatalog catalog;
  private final Tamperers tamperers;

  Outsiders(World world) {
    this.world = world;
    this.dice = world.dice;
    this.catalog = world.catalog;
    this.tamperers = new Tamperers(world, this);
  }

  void act() {
    String table = dice.pick(world.tables);
    if (catalog.get(table) == null) {
      world.createIfMissing(table);
      return;
    }
    String branch = dice.chance(70) || catalog.get(table).ref("audit") == null ? "main" : "audit";
    int roll = dice.below(140);
    if (roll >= 133) {
      changeGrants(table);
    } else if (roll >= 100) {
      tamperers.act(table, branch);
    } else if (roll < 18) {
      foreignCommit(table, branch);
    } else if (roll < 43) {
      foreignCommit(table, branch);
      expire(table);
    } else if (roll < 48) {
      compact(table, branch, Map.of(), Fault.COMPACTION);
      expire(table);
      cleanUp(Fault.METADATA_CLEANUP);
    } else if (roll < 54) {
      cleanUp(Fault.METADATA_CLEANUP);
    } else if (roll < 63) {
      cleanUp(Fault.DATA_CLEANUP);
    } else if (roll < 75) {
      rollBack(table, branch);
    } else if (roll < 79) {
      tag(table, branch);
    } else if (roll < 82) {
      removeReceipts(table);
    } else if (roll < 87) {
      dropTable(table);
    } else {
      changeBranches(table);
    }
  }

  private void foreignCommit(String table, String branch) {
    if (dice.allows(Fault.FOREIGN_COMMIT) || dice.allows(Fault.EXPIRY)) {
      Snapshot snapshot = catalog.foreignCommit(table, branch);
      world.oracle.foreignLanded(table, snapshot);
      dice.fired(Fault.FOREIGN_COMMIT, table + " " + branch + ": " + snapshot.snapshotId());
    }
  }

  private void changeGrants(String table) {
    Fault fault = dice.chance(50) ? Fault.TABLE_FORBIDDEN : Fault.COMMITS_REJECTED;
    if (world.denied.remove(table) == null && dice.allows(fault)) {
      world.denied.put(table, fault);
      dice.fired(fault, table);
    }
  }

  void compact(String table, String branch, Map<String, String> summary, Fault kind) {
    TableMetadata metadata = catalog.get(table);
    if (!dice.allows(kind) || metadata.ref(branch) == null) {
      return;
    }
    OtherTools tools = new OtherTools(catalog, table);
    List<DataFile> data =
        world.oracle.contents().files(tools.tip(branch), metadata).stream()
            .filter(f -> f.content() == FileContent.DATA)
            .map(DataFile.class::cast)
            .toList();
    if (!data.isEmpty()) {
      Snapshot snapshot = tools.compact(branch, data, summary);
      world.oracle.foreignLanded(table, snapshot);
      dice.fired(kind, table + " " + branch + ": " + snapshot.snapshotId());
    }
  }

  private void expire(String table) {
    TableMetadata metadata = catalog.get(table);
    History history = world.oracle.history(table);
    boolean disturbed = !history.disturbed.isEmpty();
    if (!dice.allows(Fault.EXPIRY)
        || (disturbed && (metadata.formatVersion() == 1 || history.floor < 0))) {
      return;
    }
    Set<Long> kept = new HashSet<>();
    int newest = 1 + dice.below(2);
    metadata
        .refs()
        .forEach(
            (name, ref) -> {
              List<History.Node> ancestry = history.ancestry(metadata, name);
              ancestry.stream()
                  .limit(ref.isTag() ? 1 : newest)
                  .forEach(node -> kept.add(node.id()));
              if (disturbed && ref.isBranch()) {
                ancestry.stream()
                    .filter(node -> node.order() >= history.floor)
                    .forEach(node -> kept.add(node.id()));
              }
            });
    List<Long> expired =
        metadata.snapshots().stream()
            .map(Snapshot::snapshotId)
            .filter(id -> !kept.contains(id))
            .toList();
    if (!expired.isEmpty()) {
      catalog.edit(table, builder -> builder.removeSnapshots(expired));
      history.everExpired = true;
      dice.fired(Fault.EXPIRY, table + " " + expired);
      if (dice.fires(Fault.PARENT_IDS_CLEARED, 40)) {
        catalog.clearDanglingParents(table);
      }
    }
  }

  /**
   * Deletes unreferenced metadata with what expiry left behind, or the files of pending commits.
   */
  private void cleanUp(Fault kind) {
    if (!dice.allows(kind) || !world.atRest()) {
      return;
    }
    Set<String> referenced = world.oracle.referenced(world.tables);
    Predicate<String> orphan =
        path -> {
          Oracle.File file = world.oracle.file(path);
          boolean idle =
              file != null && file.pipeline().jobs.stream().allMatch(job -> job.attempt == null);
          return kind == Fault.DATA_CLEANUP ? idle : file == null || world.oracle.everLanded(path);
        };
    if (catalog.storage().paths().removeIf(orphan.and(path -> !referenced.contains(path)))) {
      dice.fired(kind, "");
    }
  }

  private void rollBack(String table, String branch) {
    TableMetadata metadata = catalog.get(table);
    List<History.Node> older =
        world.oracle.history(table).ancestry(metadata, branch).stream()
            .takeWhile(node -> metadata.snapshot(node.id()) != null)
            .skip(1)
            .limit(3)
            .toList();
    if (dice.allows(Fault.TABLE_ROLLBACK) && !older.isEmpty()) {
      long id = dice.pick(older).id();
      setBranch(table, branch, id);
      dice.fired(Fault.TABLE_ROLLBACK, table + " " + branch + " to " + id);
    }
  }

  /** The sink's commits that setting the branch to the snapshot would take out of it. */
  List<History.Node> undoneBy(String table, String branch, long snapshotId) {
    History history = world.oracle.history(table);
    Set<History.Node> staying =
        history.nodes.get(snapshotId).ancestry().collect(Collectors.toSet());
    return history.ancestry(catalog.get(table), branch).stream()
        .filter(
            node ->
                !staying.contains(node)
                    && node.claim() != null
                    && node.claim().branch().equals(branch))
        .toList();
  }

  void setBranch(String table, String branch, long snapshotId) {
    world.pipelines.forEach(pipeline -> pipeline.plain = false);
    History history = world.oracle.history(table);
    List<History.Node> before = history.ancestry(catalog.get(table), branch);
    int fork =
        history
            .nodes
            .get(snapshotId)
            .ancestry()
            .filter(before::contains)
            .findFirst()
            .map(History.Node::order)
            .orElse(-1);
    undoneBy(table, branch, snapshotId).forEach(node -> history.disturb(node.claim(), fork));
    history.floor = Math.min(history.floor, fork);
    catalog.edit(table, builder -> builder.setBranchSnapshot(snapshotId, branch));
  }

  private void tag(String table, String branch) {
    SnapshotRef ref = catalog.get(table).ref(branch);
    if (ref != null && dice.fires(Fault.TAG, 100)) {
      catalog.edit(
          table,
          builder -> builder.setRef("tag", SnapshotRef.tagBuilder(ref.snapshotId()).build()));
    }
  }

  /** Only while every lineage's newest snapshot is in reach: with both gone, a job must refuse. */
  private void removeReceipts(String table) {
    History history = world.oracle.history(table);
    Set<String> receipts =
        catalog.get(table).properties().keySet().stream()
            .filter(key -> key.startsWith("lineage."))
            .collect(Collectors.toSet());
    if (!history.everExpired
        && history.disturbed.isEmpty()
        && !receipts.isEmpty()
        && dice.fires(Fault.RECEIPT_REMOVED, 100)) {
      catalog.edit(table, builder -> builder.removeProperties(receipts));
      claims(history)
          .forEach(
              claim -> {
                history.disturb(claim, -1);
                world.oracle.mayForgetRuns(claim.pipeline());
              });
    }
  }

  private static Stream<History.Claim> claims(History history) {
    return history.nodes.values().stream().map(History.Node::claim).filter(Objects::nonNull);
  }

  private void dropTable(String table) {
    Fault fault = dice.chance(70) ? Fault.TABLE_REPLACED : Fault.TABLE_DROPPED;
    if (dice.allows(fault)) {
      world.oracle.tableDropped(table);
      world.pipelines.forEach(pipeline -> pipeline.plain = false);
      catalog.drop(table);
      if (fault == Fault.TABLE_REPLACED) {
        world.createIfMissing(table);
      }
      dice.fired(fault, table);
    }
  }

  private void changeBranches(String table) {
    TableMetadata metadata = catalog.get(table);
    History history = world.oracle.history(table);
    SnapshotRef main = metadata.ref("main");
    SnapshotRef audit = metadata.ref("audit");
    if (audit == null) {
      // After expiry, a branch that is dropped and made again looks as if it had only been expired.
      boolean hidesDrop = history.everExpired && !history.disturbed.isEmpty();
      if (!hidesDrop && dice.fires(Fault.BRANCH_CREATED, 100)) {
        if (main == null) {
          world.oracle.foreignLanded(table, catalog.foreignCommit(table, "audit"));
        } else {
          catalog.edit(table, builder -> builder.setBranchSnapshot(main.snapshotId(), "audit"));
        }
      }
    } else if (dice.fires(Fault.BRANCH_DROPPED, 35)) {
      claims(history)
          .filter(claim -> claim.branch().equals("audit"))
          .forEach(claim -> history.disturb(claim, -1));
      catalog.edit(table, builder -> builder.removeRef("audit"));
    } else if (main != null && main.snapshotId() != audit.snapshotId()) {
      fastForward(table, "main", audit.snapshotId());
      fastForward(table, "audit", main.snapshotId());
    }
  }

  private void fastForward(String table, String branch, long snapshotId) {
    TableMetadata metadata = catalog.get(table);
    History history = world.oracle.history(table);
    boolean descends =
        history
            .nodes
            .get(snapshotId)
            .ancestry()
            .takeWhile(node -> metadata.snapshot(node.id()) != null)
            .anyMatch(node -> node.id() == metadata.ref(branch).snapshotId());
    if (descends && dice.allows(Fault.BRANCH_FAST_FORWARDED)) {
      catalog.edit(table, builder -> builder.setBranchSnapshot(snapshotId, branch));
      dice.fired(Fault.BRANCH_FAST_FORWARDED, table + " " + branch + " to " + snapshotId);
    }
  }
}
