package io.lineagesink.internal.engine;

import io.lineagesink.internal.protocol.Action;
import io.lineagesink.internal.protocol.Event;
import io.lineagesink.internal.protocol.Failure;
import io.lineagesink.internal.protocol.Lane;
import io.lineagesink.internal.protocol.Request;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.table.OpenTable;
import io.lineagesink.internal.table.StorageWork;
import io.lineagesink.internal.table.TableSource;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;

/** Carries out the requests of one lane while it has any, and watches how long they take. */
final class Driver {
  /** Lets a request that is about to fail report its own, more exact, error first. */
  private static final Duration SLACK = Duration.ofSeconds(1);

  /** A lane that keeps failing says no more about the load on the catalog. */
  private static final int TELLING_FAILURES = 3;

  private final Lane lane;
  private final CommitSettings settings;
  private final Machine machine;
  private final Turns turns;
  private final Owner owner;

  /** What has been checked since the last progress. Checking it again is none. */
  private final Set<String> checked = ConcurrentHashMap.newKeySet();

  /** The files that the present commit set out to check. */
  private volatile Set<String> firstCheck = Set.of();

  /** Once the commit has been tried or a request has failed, new work is no sign of progress. */
  private volatile boolean tried;

  private volatile long progressed;
  private long started;
  private int failures;
  private Duration nextWait;
  @Nullable private Machine.Handle deadline;
  @Nullable private Turns.Turn turn;

  /** Where the lane's events go. */
  interface Owner {
    void step(Lane lane, Event event);

    /** So many more threads are stuck in requests that nobody waits for. */
    void stuck(Lane lane, int change);
  }

  Driver(Lane lane, CommitSettings settings, Machine machine, Turns turns, Owner owner) {
    this.lane = lane;
    this.settings = settings;
    this.machine = machine;
    this.turns = turns;
    this.owner = owner;
    this.nextWait = settings.initialBackoff();
    this.started = machine.nanoTime();
  }

  /** Starts the request, or has it wait. Returns how long it backs off. */
  Duration submit(Request request, Action.Pace pace) {
    if (pace == Action.Pace.NOW && turn != null) {
      launch(request, turn);
      return Duration.ZERO;
    }
    endTurn();
    Runnable ask = () -> ask(request);
    if (pace != Action.Pace.BACK_OFF) {
      ask.run();
      return Duration.ZERO;
    }
    long jittered = (long) (nextWait.toNanos() * (1 - machine.jitter() / 2));
    // The last try comes just before the timeout.
    Duration wait = Duration.ofNanos(left() > 0 ? Math.min(left(), jittered) : jittered);
    nextWait = Collections.min(List.of(nextWait.multipliedBy(2), settings.maxBackoff()));
    machine.after(
        wait,
        () -> {
          ask.run();
          turns.admit();
        });
    return wait;
  }

  private void ask(Request request) {
    Turns.Turn asked =
        turns.ask(lane.target().table(), granted -> launch(request, granted), this::tellStalled);
    if (asked.isBlocked()) {
      machine.after(Duration.ZERO, asked::tellIfBlocked);
    }
  }

  private void tellStalled() {
    owner.step(lane, new Event.Stalled());
  }

  /** How long the present commit has taken. */
  Duration elapsed() {
    return Duration.ofNanos(machine.nanoTime() - started);
  }

  /** A commit has landed or was given up, so the next one starts afresh. */
  void progress() {
    nextWait = settings.initialBackoff();
    started = machine.nanoTime();
    checked.clear();
    firstCheck = Set.of();
    tried = false;
    failures = 0;
    renew();
  }

  /** Gives the lane the whole timeout from now. */
  void renew() {
    progressed = machine.nanoTime();
  }

  /** The lane has no request any more. */
  void retire() {
    endTurn();
    if (deadline != null) {
      deadline.cancel();
    }
  }

  private void endTurn() {
    if (turn != null) {
      turn.end();
      turn = null;
    }
  }

  private long left() {
    return progressed + settings.timeout().toNanos() - machine.nanoTime();
  }

  private void launch(Request request, Turns.Turn granted) {
    turn = granted;
    if (deadline == null) {
      // The wait for a first turn is not this table's fault.
      renew();
      watchDeadline();
    }
    if (request instanceof Request.Read read && read.freshness() == Request.Freshness.REOPENED) {
      granted.reopen();
    }
    if (request instanceof Request.Check check && firstCheck.isEmpty()) {
      firstCheck = check.paths();
    }
    new Call(granted).start(request);
  }

  private void watchDeadline() {
    deadline =
        machine.after(
            Duration.ofNanos(left()).plus(SLACK),
            () -> {
              boolean over = left() <= -SLACK.toNanos();
              if (over) {
                renew();
              }
              watchDeadline();
              if (over) {
                owner.step(lane, new Event.TimedOut(settings.timeout().toMillis() + " ms"));
              }
            });
  }

  /** One request on its thread. */
  private final class Call implements StorageWork.Progress {
    private final Turns.Turn held;
    private final long ticket = turns.throttle.ticket();
    private volatile long answered = machine.nanoTime();
    private volatile boolean abandoned;
    private Machine.Handle thread = Machine.Handle.NONE;
    private Machine.Handle watch = Machine.Handle.NONE;

    Call(Turns.Turn held) {
      this.held = held;
    }

    void start(Request request) {
      Target target = lane.target();
      OpenTable table = held.table();
      TableSource source = held.source();
      StorageWork work = new StorageWork(machine.storage(), settings.threads(), this);
      watch = machine.after(settings.silence(), this::stall);
      thread = machine.call(() -> table.answer(target, request, source, work), this::end);
    }

    @Override
    public void checkWanted() {
      if (abandoned || Thread.currentThread().isInterrupted()) {
        throw new CancellationException("The request was given up");
      }
    }

    @Override
    public void advanced(String path) {
      answered = machine.nanoTime();
      if ((!tried || firstCheck.contains(path)) && checked.add(path)) {
        renew();
      }
    }

    private void stall() {
      held.stall();
      watchSilence();
      tellStalled();
      held.behind().forEach(Turns.Turn::tellIfBlocked);
    }

    /** Longer than the lane's deadline: a slow request may yet land for a table that is held. */
    private void watchSilence() {
      long left =
          answered + settings.timeout().plus(SLACK.multipliedBy(2)).toNanos() - machine.nanoTime();
      if (left > 0) {
        watch = machine.after(Duration.ofNanos(left), this::watchSilence);
        return;
      }
      abandoned = true;
      thread.cancel();
      held.abandon();
      turn = null;
      tried = true;
      owner.stuck(lane, 1);
      owner.step(lane, new Event.Failed(Failure.NO_ANSWER));
    }

    private void end(Event answer) {
      if (abandoned) {
        owner.stuck(lane, -1);
        return;
      }
      watch.cancel();
      held.answered();
      tried |= answer instanceof Event.Answered || answer.failure() != null;
      if (answer.failure() == null || failures++ < TELLING_FAILURES) {
        turns.throttle.ended(ticket, answer.failure(), turns.active());
      }
      owner.step(lane, answer);
    }
  }
}
