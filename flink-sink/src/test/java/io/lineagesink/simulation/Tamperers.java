package io.lineagesink.simulation;

import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.OtherTools;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;

/** Other people's tools, which copy, strip and put back what the sink has written. */
final class Tamperers {
  private final World world;
  private final Dice dice;
  private final MemoryCatalog catalog;
  private final Outsiders outsiders;

  Tamperers(World world, Outsiders outsiders) {
    this.world = world;
    this.dice = world.dice;
    this.catalog = world.catalog;
    this.outsiders = outsiders;
  }

  void act(String table, String branch) {
    if (catalog.get(table).ref(branch) == null) {
      return;
    }
    OtherTools tools = new OtherTools(catalog, table);
    List<History.Node> retained =
        world.oracle.history(table).ancestry(catalog.get(table), branch).stream()
            .takeWhile(node -> catalog.get(table).snapshot(node.id()) != null)
            .toList();
    int roll = dice.below(100);
    if (roll < 20 && dice.allows(Fault.COPYING_COMPACTOR)) {
      Map<String, String> keys = keysOf(table, dice.pick(retained));
      outsiders.compact(table, branch, keys, Fault.COPYING_COMPACTOR);
    } else if (roll < 35 && dice.fires(Fault.COPYING_WRITER, 100)) {
      Map<String, String> keys = keysOf(table, dice.pick(retained));
      world.oracle.foreignLanded(table, catalog.foreignCommit(table, branch, keys));
    } else if (roll < 60 && branch.equals("main")) {
      rollBackAndPick(tools, retained);
    } else if (roll < 90) {
      eraseMarks(tools, retained.get(0));
    } else if (dice.fires(Fault.COPIED_RECEIPTS, 100)) {
      // As if the table had been created like another, or given that one's properties since.
      Map<String, String> copied = new HashMap<>();
      world.tables.stream()
          .filter(other -> !other.equals(table) && catalog.get(other) != null)
          .forEach(other -> copied.putAll(catalog.get(other).properties()));
      copied
          .keySet()
          .removeIf(
              key ->
                  !key.startsWith("lineage.") || catalog.get(table).properties().containsKey(key));
      catalog.edit(table, builder -> builder.setProperties(copied));
    }
  }

  private Map<String, String> keysOf(String table, History.Node node) {
    return OtherTools.customKeys(catalog.get(table).snapshot(node.id()));
  }

  /** Takes a few snapshots out of main, and brings some of the sink's appends among them back. */
  private void rollBackAndPick(OtherTools tools, List<History.Node> retained) {
    if (retained.size() < 3 || !dice.allows(Fault.CHERRY_PICK)) {
      return;
    }
    int undone = 2 + dice.below(Math.min(2, retained.size() - 2));
    outsiders.setBranch(tools.table(), "main", retained.get(undone).id());
    dice.fired(Fault.TABLE_ROLLBACK, tools.table() + " main to " + retained.get(undone).id());
    // The oldest would be a mere fast-forward.
    for (int i = undone - 2; i >= 0; i--) {
      History.Node node = retained.get(i);
      if (node.claim() != null
          && node.claim().branch().equals("main")
          && node.claim().pipeline().style == Pipeline.Style.APPEND
          && node.kind() == History.Kind.COMMIT
          && !world.oracle.history(tools.table()).unmarked.contains(node.id())
          && !node.rows().isEmpty()
          && dice.chance(75)) {
        Snapshot pick = tools.cherryPick(node.id());
        world.oracle.picked(tools.table(), pick, node);
        dice.fired(Fault.CHERRY_PICK, node.id() + " as " + pick.snapshotId());
      }
    }
  }

  /** The newest commit loses its summary and its receipt. Only its files still tell of it. */
  private void eraseMarks(OtherTools tools, History.Node newest) {
    History history = world.oracle.history(tools.table());
    if (newest.kind() == History.Kind.COMMIT
        && !history.unmarked.contains(newest.id())
        && newest.order() == history.nodes.size() - 1
        && newest.claim().pipeline().style != Pipeline.Style.OVERWRITE
        && history.propertiesBeforeLast != null
        && dice.fires(Fault.MARKS_ERASED, 100)) {
      tools.strip(newest.id(), "lineage\\.[^\"]*|flink\\.[^\"]*");
      tools.resetProperties(history.propertiesBeforeLast);
      history.unmarked.add(newest.id());
      history.disturb(newest.claim(), -1);
      world.oracle.mayForgetRuns(newest.claim().pipeline());
      newest.claim().pipeline().plain = false;
    }
  }
}
