package io.lineagesink.simulation;

import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.MemoryStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** One attempt's connection to the catalog and the storage. */
final class FaultyNetwork implements MemoryCatalog.Network {
  private final World world;
  private final Dice dice;
  private final Pipeline pipeline;
  private final Runnable onRead;
  private final boolean alwaysUnknown;

  /** The process has died. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  FaultyNetwork(World world, Pipeline pipeline, Runnable onRead) {
    this.world = world;
    this.dice = world.dice;
    this.pipeline = pipeline;
    this.onRead = onRead;
    this.alwaysUnknown = dice.chance(10);
  }

  @Override
  public void load(String table) {
    refresh(table);
  }

  @Override
  public void refresh(String table) {
    reach(4);
    onRead.run();
  }

  private void reach(int interleavePercent) {
    if (world.callsInProgress < 3 && dice.fires(Fault.INTERLEAVING, interleavePercent)) {
      world.interleave.run();
    }
    if (dice.fires(Fault.CATALOG_DOWN, 1)) {
      world.downUntil = world.machine.nanoTime() + Job.TIMEOUT.toNanos() * (1 + dice.below(6)) / 4;
    }
    if (!dice.calm() && world.machine.nanoTime() < world.downUntil) {
      throw new ServiceUnavailableException("The catalog is down");
    }
  }

  @Override
  public void commit(MemoryCatalog.Request request) {
    reach(20);
    if (dice.fires(Fault.KILLED_BEFORE_COMMIT, 5)) {
      throw new Killed();
    }
    if (dice.fires(Fault.LOST_REQUEST, 6)) {
      throw new IllegalStateException("Connection reset");
    }
    if (dice.fires(Fault.FALSE_SUCCESS, 6)) {
      return;
    }
    if (dice.allows(Fault.LATE_LANDING) && dice.chance(12)) {
      dice.note("a commit is delayed");
      world.delayed.add(new World.Delayed(pipeline, request));
      if (dice.fires(Fault.CATALOG_HANGS, 70)) {
        world.machine.sleep(Job.TIMEOUT.multipliedBy(2));
      }
      throw new IllegalStateException("Read timed out");
    }
    world.apply(pipeline, request);
    if (dice.fires(Fault.KILLED_AFTER_COMMIT, 12)) {
      throw new Killed();
    }
    if (dice.fires(Fault.FALSE_CONFLICT, 8)) {
      throw new CommitFailedException("The table has changed");
    }
    if ((alwaysUnknown && dice.fires(Fault.ALWAYS_UNKNOWN, 100))
        || dice.fires(Fault.LOST_RESPONSE, 15)) {
      throw new CommitStateUnknownException(new IllegalStateException("Bad gateway"));
    }
  }

  @Override
  public void storage(MemoryStorage.Request request, String path) {
    switch (request) {
      case EXISTS, WRITE -> {
        if (dice.fires(Fault.STORAGE_ERROR, 3)) {
          throw new UncheckedIOException(new IOException("The storage is down"));
        }
      }
      case DELETE -> {
        Set<String> needed = world.oracle.referenced(world.tables);
        world.delayed.forEach(
            late ->
                needed.addAll(world.oracle.contents().metadataFiles(late.request().snapshot())));
        Oracle.require(
            !needed.contains(path) && world.oracle.file(path) == null,
            "never harmful: the sink deleted",
            path);
      }
      // Reads may come from Iceberg's own threads, which must not draw from the dice.
      case READ -> {}
    }
  }
}
