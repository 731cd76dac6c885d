package io.lineagesink.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs schedules. {@code -Dsimulation.seeds=N} runs the seeds from 0, or from {@code
 * -Dsimulation.first}; {@code -Dsimulation.seed=S} replays one and prints its steps.
 */
class SimulationTest {
  private static final int DEFAULT_SEEDS = 2500;

  /** Most of a commit's time is Iceberg's polling, so more threads than cores pay. */
  private static final int THREADS = 8 * Runtime.getRuntime().availableProcessors();

  @Test
  void everyScheduleKeepsThePromises() throws InterruptedException {
    Long replay = Long.getLong("simulation.seed");
    if (replay != null) {
      System.out.println(String.join("\n", run(replay).trace()));
      return;
    }
    long first = Long.getLong("simulation.first", 0);
    long seeds = Long.getLong("simulation.seeds", DEFAULT_SEEDS);
    Map<Fault, Long> counts = new ConcurrentHashMap<>();
    AtomicLong next = new AtomicLong(first);
    AtomicReference<AssertionError> failure = new AtomicReference<>();
    Runnable worker =
        () -> {
          for (long seed;
              failure.get() == null && (seed = next.getAndIncrement()) < first + seeds; ) {
            try {
              run(seed).counts().forEach((fault, count) -> counts.merge(fault, count, Long::sum));
            } catch (AssertionError e) {
              failure.compareAndSet(null, e);
            }
          }
        };
    List<Thread> threads = Stream.generate(() -> new Thread(worker)).limit(THREADS).toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    if (failure.get() != null) {
      throw failure.get();
    }
    System.out.printf("%d schedules from seed %d kept the promises%n", seeds, first);
    new TreeMap<>(counts)
        .forEach((fault, count) -> System.out.printf("%-26s %,10d%n", fault, count));
    if (seeds >= DEFAULT_SEEDS) {
      assertThat(counts.keySet()).as("faults that fired").containsExactlyInAnyOrder(Fault.values());
    }
  }

  @Test
  void aSeedAlwaysGivesTheSameSchedule() {
    for (long seed = 0; seed < 5; seed++) {
      assertThat(trace(seed)).isEqualTo(trace(seed)).contains("COMMIT_LANDED");
    }
  }

  @Test
  void everyFifthScheduleHasRejects() {
    assertThat(trace(4) + trace(9)).contains("db.rejects main: snapshot");
  }

  /** On format v1 no sequence number stops it, once a rollback has restored its parent. */
  @Test
  void aLateAttemptIsRejectedAfterAnotherHasLandedItsSnapshot() {
    assertThat(trace(26_011)).contains("BRANCH_DROPPED", "a delayed commit was rejected");
  }

  /** Each takes a path of the oracle or of a recovery that the default seeds do not. */
  @ParameterizedTest
  @CsvSource({
    "19251, CHERRY_PICK",
    "50670, EXACT_WAY",
    "93226, TABLE_FORBIDDEN",
    "110757, TAKEOVER_BY_TOKEN",
    "137683, ABANDON_REJECTED",
    "151806, ABANDON_REJECTED",
    "247041, MARKS_ERASED",
    "376315, CHERRY_PICK",
    "798154, TABLE_REPLACED"
  })
  void aRareScheduleKeepsThePromises(long seed, Fault fault) {
    assertThat(run(seed).counts()).containsKey(fault);
  }

  private static String trace(long seed) {
    return String.join("\n", run(seed).trace());
  }

  private static Dice run(long seed) {
    Schedule schedule = new Schedule(seed);
    try {
      schedule.run();
      return schedule.dice();
    } catch (RuntimeException | Error e) {
      throw new AssertionError(
          "%s%n%s%nReplay: mvn -pl flink-sink test -Dtest=SimulationTest -Dsimulation.seed=%d"
              .formatted(String.join("\n", schedule.dice().trace()), e, seed),
          e);
    }
  }
}
