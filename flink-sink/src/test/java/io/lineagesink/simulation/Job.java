package io.lineagesink.simulation;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.FixedTarget;
import io.lineagesink.internal.protocol.TableFailure;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A model of one Flink job around the sink: checkpoints, notifications and restarts. */
final class Job {
  static final Duration TIMEOUT = Duration.ofSeconds(10);
  static final Duration CONFIRMATION = Duration.ofSeconds(4);

  private static final Pattern REFUSED =
      Pattern.compile("(?m)^Cannot commit to (\\S+) \\((\\w+)\\)");

  final Pipeline pipeline;
  final boolean batch;
  String jobId;
  String nonce;
  FixedTarget fixed;
  TableFailure onTableFailure;
  String acceptRewind;
  String abandonPending = "";

  /** The files for which its user has also given up every earlier one of their route. */
  List<String> abandonsBefore = List.of();

  /** Where a restart begins, or null for empty state. */
  Checkpoint latest;

  /** Null while the job is down. */
  Attempt attempt;

  /** Why the job has stopped for good, or null. */
  String refusal;

  /** Why it restarts, if that was a timeout. */
  String timeout;

  /** Whether the refusal came before any checkpoint, and so is about the very state to restore. */
  boolean refusedOnRestore;

  private final World world;
  private final Dice dice;
  private final String name;

  @SuppressWarnings("ArrayRecordComponent")
  record Checkpoint(long id, byte[] state, int offset, List<String> files) {}

  private interface Call {
    void run() throws InterruptedException;
  }

  Job(World world, Pipeline pipeline, Checkpoint from, boolean batch) {
    this.world = world;
    this.dice = world.dice;
    this.pipeline = pipeline;
    this.batch = batch;
    this.latest = from;
    this.name = "job " + pipeline.number + "." + world.nextName();
    this.acceptRewind = pipeline.alwaysAccepts && !batch ? "always" : "";
    this.onTableFailure = dice.fires(Fault.HOLDING_JOB, 50) ? TableFailure.HOLD : TableFailure.FAIL;
    pipeline.jobs.add(this);
    submit();
  }

  /** Builds the job anew, under a new JobID. It is down until it starts. */
  void submit() {
    kill();
    refusal = null;
    jobId = "job-" + world.nextName();
    nonce = "nonce-" + world.nextName();
    if (pipeline.singleTable) {
      Pipeline.Route route = pipeline.routes.get(0);
      world.createIfMissing(route.table());
      fixed =
          new FixedTarget(route.table(), route.branch(), world.catalog.get(route.table()).uuid());
    }
  }

  void kill() {
    world.attempts.remove(attempt);
    attempt = null;
  }

  /** Starts an attempt. An earlier one that was not killed lives on as a zombie. */
  void start() {
    dice.note(name + " starts from " + (latest == null ? "nothing" : "offset " + latest.offset()));
    Attempt started = new Attempt(world, this);
    attempt = started;
    timeout = null;
    world.attempts.add(started);
    started.machine.whileWaiting = () -> world.waitIn(started);
    if (started.engine.ledger().targets().stream().anyMatch(s -> s.confirmedEpoch() < s.epoch())) {
      world.oracle.takesOver(pipeline, started.restoredFiles);
    }
    started.restoredFiles.stream()
        .filter(abandonsBefore::contains)
        .forEach(listed -> giveUpBefore(listed, started.restoredFiles));
    refusedOnRestore = true;
    if (call(started, started.engine::start)) {
      world.letWork(started);
    }
  }

  /** The job may have seen them land, but this state has not, and a rollback may take them. */
  private void giveUpBefore(String listedPath, List<String> pending) {
    Oracle.File listed = world.oracle.file(listedPath);
    for (String path : pending) {
      Oracle.File file = world.oracle.file(path);
      if (file.route().equals(listed.route()) && file.flush() < listed.flush()) {
        world.oracle.giveUp(path);
      }
    }
  }

  void read(int rows) {
    attempt.offset += rows;
  }

  /** Sends a barrier through the sink, and returns the state, or null if the attempt failed. */
  Checkpoint barrier() {
    Attempt current = attempt;
    refusedOnRestore = false;
    current.flush();
    long id = current.checkpointId;
    dice.note(name + " barrier " + id + " at offset " + current.offset);
    // Flink keeps a watermark until the attempt ends.
    current.wild = current.wild || dice.fires(Fault.WILD_WATERMARK, 4);
    long watermark = current.wild ? PublishedTimes.YEAR_2100 : current.offset;
    byte[][] state = new byte[1][];
    return call(current, () -> state[0] = current.engine.checkpoint(id, watermark))
        ? new Checkpoint(id, state[0], current.offset, List.copyOf(current.written))
        : null;
  }

  /** The JobManager has stored it. */
  void retain(Checkpoint checkpoint) {
    world.oracle.checkpointed(checkpoint.files());
    pipeline.retained.add(checkpoint);
  }

  void complete(Checkpoint checkpoint) {
    dice.note(name + " completes " + checkpoint.id());
    retain(checkpoint);
    latest = checkpoint;
    attempt.inFlight.removeIf(other -> other.id() <= checkpoint.id());
  }

  boolean notifyComplete(long checkpointId) {
    dice.note(name + " is notified of " + checkpointId);
    Attempt current = attempt;
    if (call(current, () -> current.engine.checkpointCompleted(checkpointId))) {
      world.letWork(current);
    }
    return attempt == current;
  }

  /** A whole checkpoint, from the barrier to the notice. */
  boolean checkpoint() {
    Checkpoint checkpoint = barrier();
    if (checkpoint == null) {
      return false;
    }
    complete(checkpoint);
    return notifyComplete(checkpoint.id());
  }

  /** Stops with a savepoint. True if the job is FINISHED, which must mean committed. */
  boolean stop() {
    Attempt current = attempt;
    current.stopping = true;
    boolean finished =
        call(current, current.engine::awaitRestoreCheck)
            && checkpoint()
            && call(current, current.engine::awaitCommits);
    Oracle.require(!finished || current.pendingFiles().isEmpty(), "FINISHED, but pending", this);
    return finished;
  }

  /** Reads the whole input of a batch job, and commits it. */
  boolean finish(int rows) {
    Attempt current = attempt;
    read(rows);
    current.flush();
    world.oracle.checkpointed(current.written);
    dice.note(name + " ends its input");
    return call(
        current,
        () -> {
          current.engine.endInput((long) rows);
          current.engine.awaitCommits();
        });
  }

  /** Runs it on the attempt's task thread. */
  void onTaskThread(Attempt caller, Runnable work) {
    call(caller, work::run);
  }

  /** Whether the call returned, and its attempt is still the job's. */
  private boolean call(Attempt caller, Call call) {
    caller.busy = true;
    try {
      call.run();
      return attempt == caller;
    } catch (CommitRefusedException e) {
      dice.fired(Fault.REFUSAL, name + ": " + e.getMessage());
      requireReasons(caller, e.getMessage());
      if (attempt == caller) {
        refusal = e.getMessage();
      }
    } catch (CommitTimeoutException e) {
      dice.note(name + " fails: " + e.getMessage());
      Oracle.require(!dice.calm() || caller.network.metTrouble, "No progress without faults", e);
      if (attempt == caller) {
        timeout = e.getMessage();
      }
    } catch (FaultyNetwork.Killed e) {
      dice.note(name + " is killed");
    } catch (IllegalStateException e) {
      if (!String.valueOf(e.getMessage()).contains("restarts to take over")) {
        throw e;
      }
      dice.note(name + " fails: " + e.getMessage());
      Oracle.require(
          !caller.reasons.isEmpty() || caller.engine.ledger().epoch() > caller.restoredEpoch,
          "a needless restart",
          e);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    } finally {
      caller.busy = false;
      noteTakeover(caller);
    }
    died(caller);
    return false;
  }

  void died(Attempt dead) {
    world.attempts.remove(dead);
    if (attempt == dead) {
      attempt = null;
    }
  }

  private static void requireReasons(Attempt caller, String message) {
    caller.observe();
    List<MatchResult> refused = REFUSED.matcher(message).results().toList();
    Oracle.require(!refused.isEmpty(), "a refusal names no target", message);
    for (MatchResult target : refused) {
      Pipeline.Route route = new Pipeline.Route(target.group(1), target.group(2));
      Oracle.require(caller.reasons.contains(route), "a needless refusal", message);
    }
  }

  private void noteTakeover(Attempt caller) {
    if (!caller.tookOver
        && !acceptRewind.isEmpty()
        && caller.engine.ledger().epoch() > caller.restoredEpoch) {
      caller.tookOver = true;
      world.oracle.takesOver(pipeline, caller.restoredFiles);
      dice.fired(
          acceptRewind.equals("always") ? Fault.TAKEOVER_UNASKED : Fault.TAKEOVER_BY_TOKEN, name);
    }
  }

  void retire() {
    kill();
    pipeline.jobs.remove(this);
  }

  @Override
  public String toString() {
    return name;
  }
}
