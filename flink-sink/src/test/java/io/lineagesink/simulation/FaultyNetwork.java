package io.lineagesink.simulation;

import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.MemoryStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** One attempt's connection to the catalog and the storage. */
final class FaultyNetwork implements MemoryCatalog.Network {
  /** How long a gateway or a replica misleads. It is shorter than any wait before a refusal. */
  private static final long MIRAGE = Duration.ofSeconds(2).toNanos();

  /** Whether a read has failed, misled or been slow, so that the attempt may not know a table. */
  boolean hidATable;

  /** Whether anything has happened that may end in a timeout. */
  boolean metTrouble;

  private final World world;
  private final Dice dice;
  private final Attempt attempt;
  private final boolean alwaysUnknown;
  private long downUntil;
  private Fault mirage;
  private long mirageUntil;

  /** The process has died. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  FaultyNetwork(World world, Attempt attempt) {
    this.world = world;
    this.dice = world.dice;
    this.attempt = attempt;
    this.alwaysUnknown = dice.chance(10);
  }

  @Override
  public void load(String table) {
    refresh(table);
  }

  @Override
  public void refresh(String table) {
    reach(2);
    if (world.isDenied(table, Fault.TABLE_FORBIDDEN)) {
      hide();
      throw new ForbiddenException("No access to %s", table);
    }
    if (dice.fires(Fault.READ_HANGS, 1)) {
      hide();
      throw new ManualMachine.Hang();
    }
    for (Fault fault : List.of(Fault.PASSING_404, Fault.STALE_READS)) {
      if (mirage == null && dice.fires(fault, 3)) {
        mirage = fault;
        mirageUntil = attempt.machine.nanoTime() + MIRAGE;
        hide();
      }
    }
    attempt.observe();
    attempt.forgetMended();
  }

  @Override
  public TableMetadata shown(String table, TableMetadata latest) {
    if (mirage == null || attempt.machine.nanoTime() >= mirageUntil) {
      return latest;
    }
    return mirage == Fault.STALE_READS ? world.catalog.previous(table) : null;
  }

  void hide() {
    hidATable = true;
    metTrouble = true;
  }

  private void reach(int interleavePercent) {
    if (world.callsInProgress < 3 && dice.fires(Fault.INTERLEAVING, interleavePercent)) {
      world.interleave.run();
    }
    if (dice.fires(Fault.CATALOG_DOWN, 1)) {
      downUntil = attempt.machine.nanoTime() + Job.TIMEOUT.toNanos() * (1 + dice.below(6)) / 4;
    }
    if (!dice.calm() && attempt.machine.nanoTime() < downUntil) {
      hide();
      throw new ServiceUnavailableException("The catalog is down");
    }
  }

  @Override
  public void commit(MemoryCatalog.Request request) {
    attempt.checkMayCommit();
    metTrouble |= !dice.calm();
    reach(20);
    if (world.isDenied(request.table, Fault.TABLE_FORBIDDEN)
        || world.isDenied(request.table, Fault.COMMITS_REJECTED)) {
      metTrouble = true;
      throw new ForbiddenException("No commit to %s", request.table);
    }
    if (dice.fires(Fault.KILLED_BEFORE_COMMIT, 5)) {
      throw new Killed();
    }
    if (dice.fires(Fault.LOST_REQUEST, 6)) {
      throw new UncheckedIOException(new SocketException("Connection reset"));
    }
    if (dice.fires(Fault.FALSE_SUCCESS, 6)) {
      return;
    }
    if (dice.allows(Fault.LATE_LANDING) && dice.chance(12)) {
      dice.note("a commit is delayed");
      world.delayed.add(new World.Delayed(attempt.job.pipeline, request));
      if (dice.fires(Fault.CATALOG_HANGS, 70)) {
        hide();
        throw new ManualMachine.Hang();
      }
      throw new IllegalStateException("Read timed out");
    }
    world.apply(attempt.job.pipeline, request);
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
          metTrouble = true;
          throw new UncheckedIOException(new IOException("The storage is down"));
        }
      }
      case DELETE -> {
        Set<String> needed = world.oracle.referenced(world.tables);
        for (World.Delayed late : world.delayed) {
          late.request()
              .snapshots()
              .forEach(s -> needed.addAll(world.oracle.contents().metadataFiles(s)));
        }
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
