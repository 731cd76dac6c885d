package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Works on several tables in parallel, while the calling thread watches their budgets. */
final class Round {
  private static final long WATCH_MILLIS = 50;

  private final Context context;
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final Set<RetryBudget> running = ConcurrentHashMap.newKeySet();
  private final BlockingQueue<Runnable> finished = new LinkedBlockingQueue<>();
  private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

  private Round(Context context) {
    this.context = context;
  }

  /**
   * Does the work for each item, in order within a table, and hands over each result on the calling
   * thread. The first failure ends the round and is thrown.
   */
  static <I, R> void run(
      Context context,
      List<I> items,
      Function<I, String> tableOf,
      BiFunction<I, RetryBudget, R> work,
      Consumer<R> results)
      throws InterruptedException {
    Map<String, List<I>> byTable =
        items.stream().collect(Collectors.groupingBy(tableOf, TreeMap::new, Collectors.toList()));
    Round round = new Round(context);
    try {
      byTable.forEach(
          (table, ofTable) ->
              context.machine().tables().execute(() -> round.work(table, ofTable, work, results)));
      round.await(items.size());
    } finally {
      // A worker that comes back from a stuck call must not start another.
      round.stopped.set(true);
    }
    Throwable failure = round.firstFailure.get();
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw failure instanceof RuntimeException e ? e : new IllegalStateException(failure);
    }
  }

  private <I, R> void work(
      String table, List<I> items, BiFunction<I, RetryBudget, R> work, Consumer<R> results) {
    RetryBudget budget = new RetryBudget(table, context, stopped);
    running.add(budget);
    try {
      for (I item : items) {
        budget.checkRunning();
        budget.reset();
        R result = work.apply(item, budget);
        finished.add(() -> results.accept(result));
      }
    } catch (RetryBudget.Stopped e) {
      // Unless the round has ended anyway, the thread was interrupted and work is left undone.
      if (!stopped.get()) {
        fail(new IllegalStateException("The work on " + Text.plain(table) + " was interrupted", e));
      }
    } catch (Throwable e) {
      fail(e);
    } finally {
      running.remove(budget);
    }
  }

  private void await(int expected) throws InterruptedException {
    int left = expected;
    while (left > 0) {
      running.stream()
          .filter(RetryBudget::overdue)
          .findAny()
          .ifPresent(stuck -> fail(stuck.timeout()));
      boolean over = stopped.get() && running.stream().allMatch(RetryBudget::overdue);
      Runnable delivery = finished.poll(over ? 0 : WATCH_MILLIS, TimeUnit.MILLISECONDS);
      if (delivery != null) {
        delivery.run();
        left--;
      } else if (over) {
        return;
      }
    }
  }

  private void fail(Throwable failure) {
    firstFailure.compareAndSet(null, failure);
    stopped.set(true);
  }
}
