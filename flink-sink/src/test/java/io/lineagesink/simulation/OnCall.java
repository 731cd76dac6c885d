package io.lineagesink.simulation;

import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The person who finds a refusal, and follows its text to the letter. The way on must work. */
final class OnCall {
  private static final Pattern EXACT =
      Pattern.compile("set (\\S+) \\((\\w+)\\) to snapshot (\\d+)");
  private static final Pattern ACCEPT = Pattern.compile("lineage\\.accept-rewind=(\\S+)");
  private static final Pattern ABANDON = Pattern.compile("lineage\\.abandon-pending=(\\S+)");
  private static final Pattern FILE = Pattern.compile("memory:/data/[\\w-]+");

  private final World world;
  private final Dice dice;
  private final Outsiders outsiders;

  OnCall(World world, Outsiders outsiders) {
    this.world = world;
    this.dice = world.dice;
    this.outsiders = outsiders;
  }

  /**
   * Gets a refused job going again.
   *
   * @param fresh whether nothing has happened since the refusal. If something has, the job is first
   *     restored once more, for a message that is up to date.
   */
  void attend(Job job, boolean fresh) {
    job.pipeline.plain = false;
    Map<String, Fault> denied = Map.copyOf(world.denied);
    world.denied.clear();
    dice.calmly(
        () -> {
          // Submitting it again without state would start a new lineage, on the same rows.
          boolean stateless = job.latest == null && !job.pipeline.retained.isEmpty();
          if (stateless) {
            job.latest = dice.pick(job.pipeline.retained);
          }
          if (!fresh || stateless) {
            restore(job);
          }
          // A running job refuses about its own state, and its checkpoint may hold more.
          if (job.refusal != null && !job.refusedOnRestore) {
            follow(job);
          }
          if (job.refusal != null) {
            follow(job);
          }
          // Which files are needed shows only once the rewind is out of the way.
          if (job.refusal != null && !ACCEPT.matcher(job.refusal).find()) {
            follow(job);
          }
          Oracle.require(
              job.attempt != null, "never silent: the way on does not work", job.refusal);
        });
    world.denied.putAll(denied);
  }

  /** Gives up the commits that a table keeps rejecting, if the timeout's text offers that. */
  void attendTimeout(Job job) {
    if (job.latest != null && giveUp(job, job.timeout, Fault.ABANDON_REJECTED)) {
      job.pipeline.plain = false;
      job.submit();
    }
  }

  private boolean giveUp(Job job, String message, Fault counted) {
    Matcher abandon = ABANDON.matcher(message);
    if (!abandon.find()) {
      return false;
    }
    dice.fired(counted, job);
    job.abandonPending = abandon.group(1);
    List<String> listed =
        FILE.matcher(message.substring(message.indexOf("The commits to give up:")))
            .results()
            .map(MatchResult::group)
            .toList();
    listed.forEach(world.oracle::giveUp);
    job.abandonsBefore = message.contains("and any before them") ? listed : List.of();
    return true;
  }

  private void follow(Job job) {
    String message = job.refusal;
    giveUp(job, message, Fault.ABANDON);
    Matcher accept = ACCEPT.matcher(message);
    if (accept.find() && !(dice.chance(60) && goOnExactly(job, message))) {
      job.acceptRewind = accept.group(1);
      if (job.pipeline.jobs.stream().anyMatch(other -> other.attempt != null)) {
        dice.fired(Fault.TAKEOVER_BESIDE_LIVE_JOB, job);
      }
    }
    restore(job);
  }

  private boolean goOnExactly(Job job, String message) {
    List<MatchResult> steps = EXACT.matcher(message).results().toList();
    boolean harmsOthers =
        steps.stream()
            .flatMap(
                step ->
                    outsiders
                        .undoneBy(step.group(1), step.group(2), Long.parseLong(step.group(3)))
                        .stream())
            .anyMatch(undone -> undone.claim().pipeline() != job.pipeline);
    if (steps.isEmpty() || harmsOthers) {
      return false;
    }
    dice.fired(Fault.EXACT_WAY, job);
    List.copyOf(job.pipeline.jobs).stream().filter(other -> other != job).forEach(Job::retire);
    world.attempts.removeIf(zombie -> zombie.job.pipeline == job.pipeline);
    steps.forEach(
        step -> outsiders.setBranch(step.group(1), step.group(2), Long.parseLong(step.group(3))));
    return true;
  }

  private static void restore(Job job) {
    job.submit();
    job.start();
  }
}
