package io.lineagesink.simulation;

import io.lineagesink.internal.protocol.TableFailure;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** One seed's steps and faults, followed by a calm in which every pipeline must catch up. */
final class Schedule {
  private static final int BATCH_ROWS = 6;
  private static final int MAX_JOBS = 3;

  private final World world;
  private final Dice dice;
  private final Outsiders outsiders;
  private final OnCall onCall;

  Schedule(long seed) {
    world = new World(seed);
    dice = world.dice;
    outsiders = new Outsiders(world);
    onCall = new OnCall(world, outsiders);
    world.interleave = () -> IntStream.range(0, 1 + dice.below(3)).forEach(i -> step());
  }

  Dice dice() {
    return dice;
  }

  void run() {
    for (int i = dice.chance(70) ? 1 : 2; i > 0; i--) {
      new Job(world, world.newPipeline(), null, false).start();
    }
    for (int steps = 5 + dice.below(17); steps > 0; steps--) {
      step();
      checkStorage();
    }
    dice.calmly(this::catchUp);
    checkStorage();
  }

  private void checkStorage() {
    Set<String> missing = world.oracle.referenced(world.tables);
    missing.removeAll(world.catalog.storage().paths());
    Oracle.require(missing.isEmpty(), "never harmful: a retained snapshot is unreadable", missing);
    world.times.checkAll();
  }

  private void step() {
    List<Job> jobs = world.pipelines.stream().flatMap(pipeline -> pipeline.jobs.stream()).toList();
    if (!world.delayed.isEmpty() && dice.chance(35)) {
      world.landOneDelayed();
    } else if (dice.chance(25) && letAnyWork()) {
      return;
    } else if (dice.chance(30)) {
      outsiders.act();
    } else if (world.pipelines.size() < 3 && dice.fires(Fault.BATCH_JOB, 3)) {
      new Job(world, world.newPipeline(), null, true);
    } else {
      Job job = dice.pick(jobs);
      long before = dice.events();
      boolean wasQuiet =
          job.attempt == null || (job.attempt.machine.isIdle() && !job.attempt.network.hidATable);
      boolean wasRefused = job.refusal != null;
      advance(job);
      // Only the refusal itself has happened, and it could read every table: its text is whole.
      boolean fresh =
          !wasRefused
              && dice.events() == before + 1
              && !world.denied.containsValue(Fault.TABLE_FORBIDDEN);
      if (job.batch || world.callsInProgress > 0 || dice.chance(50)) {
        return;
      } else if (job.refusal != null) {
        onCall.attend(job, fresh && wasQuiet && world.delayed.isEmpty());
      } else if (job.attempt == null && job.timeout != null) {
        onCall.attendTimeout(job);
      }
    }
  }

  /** An attempt that was left in the middle of its work goes on, be it a zombie. */
  private boolean letAnyWork() {
    List<Attempt> working =
        world.attempts.stream().filter(a -> !a.busy && !a.machine.isIdle()).toList();
    if (!working.isEmpty()) {
      world.letWork(dice.pick(working));
    }
    return !working.isEmpty();
  }

  private void advance(Job job) {
    if (job.refusal != null) {
      return;
    }
    if (job.attempt == null) {
      if (!job.batch && job.latest != null && dice.fires(Fault.NEW_JOB_ID, 50)) {
        job.submit();
      }
      job.start();
    } else if ((job.attempt.busy || !job.attempt.machine.isIdle())
        && dice.fires(Fault.ZOMBIE, 25)) {
      // Flink gives the attempt up and starts another, while the old one is only paused.
      job.start();
    } else if (job.attempt.busy || job.attempt.stopping) {
      return;
    } else if (job.batch) {
      finishBatch(job);
    } else if (dice.chance(75)) {
      checkpoint(job);
    } else {
      upset(job);
    }
  }

  private void finishBatch(Job job) {
    // Flink may also repeat a task that has finished.
    if (job.finish(BATCH_ROWS)) {
      job.kill();
    }
  }

  private void checkpoint(Job job) {
    Attempt attempt = job.attempt;
    if (!dice.fires(Fault.IDLE_CHECKPOINT, 10)) {
      job.read(1 + dice.below(3));
    }
    if (dice.fires(Fault.ABORTED_CHECKPOINT, 12)) {
      attempt.flush();
      return;
    }
    Job.Checkpoint checkpoint = job.barrier();
    if (checkpoint == null) {
      return;
    }
    if (dice.fires(Fault.SAVEPOINT, 15)) {
      job.retain(checkpoint);
      return;
    }
    attempt.inFlight.add(checkpoint);
    if (dice.fires(Fault.CONCURRENT_CHECKPOINTS, 20)) {
      return;
    }
    Job.Checkpoint completed = dice.calm() ? checkpoint : dice.pick(attempt.inFlight);
    job.complete(completed);
    if (dice.fires(Fault.MISSED_NOTIFICATION, 20)) {
      attempt.unnotified.add(completed.id());
    } else {
      job.notifyComplete(completed.id());
    }
  }

  private void upset(Job job) {
    Pipeline pipeline = job.pipeline;
    boolean saved = !pipeline.retained.isEmpty();
    int roll = dice.below(100);
    if (roll < 30 && dice.fires(Fault.FAILOVER, 100)) {
      job.kill();
    } else if (roll < 40 && dice.fires(Fault.CLEAN_STOP, 100)) {
      if (job.stop()) {
        job.submit();
      }
    } else if (roll < 50 && job.latest != null && dice.fires(Fault.STALE_NOTIFICATION, 100)) {
      job.notifyComplete(
          job.attempt.unnotified.isEmpty() ? job.latest.id() : dice.pick(job.attempt.unnotified));
    } else if (roll < 55
        && world.pipelines.size() < 3
        && dice.fires(Fault.SAME_JOB_ID_NO_STATE, 100)) {
      new Job(world, world.newPipeline(), null, false).jobId = job.jobId;
    } else if (roll < 75 && saved && dice.fires(Fault.REWIND, 100)) {
      pipeline.plain = false;
      job.latest = dice.pick(pipeline.retained);
      job.submit();
    } else if (roll < 99
        && saved
        && pipeline.jobs.size() < MAX_JOBS
        && dice.fires(Fault.TWIN, 100)) {
      pipeline.plain = false;
      Job twin = new Job(world, pipeline, dice.pick(pipeline.retained), false);
      twin.acceptRewind = job.acceptRewind;
    } else if (roll == 99
        && saved
        && world.callsInProgress == 0
        && dice.fires(Fault.RUN_LIST_OVERFLOW, 100)) {
      restartOftenThenRewind(job);
    }
  }

  private void restartOftenThenRewind(Job job) {
    world.oracle.mayForgetRuns(job.pipeline);
    job.pipeline.plain = false;
    Job.Checkpoint old = dice.pick(job.pipeline.retained);
    dice.calmly(
        () -> {
          for (int run = 0; run < 17 && job.attempt != null; run++) {
            job.read(2 * job.pipeline.routes.size());
            if (job.checkpoint()) {
              job.kill();
              job.start();
            }
          }
        });
    job.latest = old;
    job.submit();
  }

  private void catchUp() {
    while (!world.delayed.isEmpty()) {
      world.landOneDelayed();
    }
    world.denied.clear();
    world.attempts.removeIf(attempt -> attempt.job.attempt != attempt);
    world.tables.forEach(world::createIfMissing);
    for (Pipeline pipeline : world.pipelines) {
      Job job = dice.pick(pipeline.jobs);
      List.copyOf(pipeline.jobs).stream().filter(other -> other != job).forEach(Job::retire);
      if (job.batch) {
        catchUpBatch(job);
      } else {
        catchUpStream(job);
      }
    }
  }

  private void catchUpBatch(Job job) {
    // Without checkpoints there is no way on from a refusal, which has been judged already.
    if (job.refusal == null) {
      job.kill();
      job.start();
    }
    if (job.attempt != null && job.finish(BATCH_ROWS)) {
      job.pipeline.routes.forEach(
          route -> world.oracle.checkComplete(job.pipeline, route, BATCH_ROWS));
    }
  }

  private void catchUpStream(Job job) {
    // Each route can hide one rewind until it is written again, and cost one restart.
    for (int round = 0; round < 4 + 2 * job.pipeline.routes.size(); round++) {
      if (job.attempt == null && job.refusal == null) {
        job.start();
      }
      if (job.refusal != null) {
        onCall.attend(job, false);
      }
      if (job.attempt != null) {
        job.read(2 * job.pipeline.routes.size());
        if (job.stop()) {
          for (Pipeline.Route route : job.pipeline.routes) {
            world.oracle.checkComplete(job.pipeline, route, job.attempt.offset);
            if (job.pipeline.listens && job.pipeline.plain) {
              world.oracle.checkHeard(job.pipeline, route);
            }
          }
          return;
        }
        // Behind held tables, the token of one refusal would be outdated by the time of the next.
        job.onTableFailure = TableFailure.FAIL;
      }
    }
    throw new Oracle.Violation("No progress without faults: " + job);
  }
}
