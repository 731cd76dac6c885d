package io.lineagesink.simulation;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.operator.FixedTarget;
import java.time.Duration;
import java.util.List;

/** A model of one Flink job around the sink: checkpoints, notifications and restarts. */
final class Job {
  static final Duration TIMEOUT = Duration.ofSeconds(10);

  final Pipeline pipeline;
  final boolean batch;
  String jobId;
  String nonce;
  FixedTarget fixed;
  String acceptRewind;
  String abandonPending = "";

  /** Where a restart begins, or null for empty state. */
  Checkpoint latest;

  /** Null while the job is down. */
  Attempt attempt;

  /** Why the job has stopped for good, or null. */
  String refusal;

  /** Whether the refusal came from the restore check, which sees the whole state. */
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
    pipeline.jobs.add(this);
    submit();
  }

  /** Builds the job anew, under a new JobID. It is down until it starts. */
  void submit() {
    attempt = null;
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

  void start() {
    dice.note(name + " starts from " + (latest == null ? "nothing" : "offset " + latest.offset()));
    Attempt started = new Attempt(world, this);
    attempt = started;
    int epoch = started.ledger.epoch();
    List<String> restored = started.pendingFiles();
    if (started.ledger.targets().stream().anyMatch(state -> state.confirmedEpoch() < epoch)) {
      world.oracle.takesOver(pipeline, restored);
    }
    refusedOnRestore = true;
    if (call(started, started.core::open)) {
      refusedOnRestore = false;
    }
    if (started.ledger.epoch() > epoch) {
      world.oracle.takesOver(pipeline, restored);
      dice.fired(
          acceptRewind.equals("always") ? Fault.TAKEOVER_UNASKED : Fault.TAKEOVER_BY_TOKEN, name);
    }
  }

  void read(int rows) {
    attempt.offset += rows;
  }

  /** Sends a barrier through the sink, and returns the state, or null if the attempt failed. */
  Checkpoint barrier() {
    Attempt current = attempt;
    current.flush();
    long id = current.checkpointId;
    dice.note(name + " barrier " + id + " at offset " + current.offset);
    byte[][] state = new byte[1][];
    return call(current, () -> state[0] = current.core.checkpoint(id, (long) current.offset))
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
    return call(current, () -> current.core.checkpointCompleted(checkpointId));
  }

  /** A whole checkpoint, from the barrier to the commit. */
  boolean checkpoint() {
    Checkpoint checkpoint = barrier();
    if (checkpoint == null) {
      return false;
    }
    complete(checkpoint);
    return notifyComplete(checkpoint.id());
  }

  /** Reads the whole input of a batch job, and commits it. */
  boolean finish(int rows) {
    Attempt current = attempt;
    read(rows);
    current.flush();
    world.oracle.checkpointed(current.written);
    dice.note(name + " ends its input");
    return call(current, () -> current.core.inputEnded((long) rows));
  }

  /** Whether the call returned, and its attempt is still the job's. */
  private boolean call(Attempt caller, Call call) {
    caller.busy = true;
    caller.mayRefuse = false;
    world.callsInProgress++;
    try {
      call.run();
      return attempt == caller;
    } catch (CommitRefusedException e) {
      dice.fired(Fault.REFUSAL, name + ": " + e.getMessage());
      caller.observe();
      Oracle.require(caller.mayRefuse, "a needless refusal", e.getMessage());
      if (attempt == caller) {
        refusal = e.getMessage();
      }
    } catch (CommitTimeoutException | FaultyNetwork.Killed e) {
      dice.note(name + " fails: " + e.getClass().getSimpleName());
      if (dice.calm()) {
        throw new AssertionError("No progress without faults", e);
      }
    } catch (IllegalStateException e) {
      boolean takesOver = e.getMessage().contains("restarts to take over") && caller.mayRefuse;
      if (!takesOver && !e.getMessage().contains("the table does not exist")) {
        throw e;
      }
      dice.note(name + " fails: " + e.getMessage());
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    } finally {
      caller.busy = false;
      world.callsInProgress--;
    }
    if (attempt == caller) {
      attempt = null;
    }
    return false;
  }

  void retire() {
    attempt = null;
    pipeline.jobs.remove(this);
  }

  @Override
  public String toString() {
    return name;
  }
}
