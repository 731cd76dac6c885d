package io.lineagesink.services.kill;

import java.util.List;

/**
 * Runs a kill plan of any length and prints its figures. Arguments: LINEAGE or STOCK, the number of
 * faults, the seed, and COMPACT or COMPACT_AND_EXPIRE. Only this project's sinks must end exact.
 */
public final class LongKillRun {
  private LongKillRun() {}

  public static void main(String[] args) {
    try {
      run(
          args[0],
          Integer.parseInt(args[1]),
          Long.parseLong(args[2]),
          Step.Upkeep.valueOf(args[3]));
    } catch (Exception | AssertionError e) {
      e.printStackTrace();
      // The exit also ends the servers of a run that failed while it was starting.
      System.exit(1);
    }
    System.exit(0);
  }

  private static void run(String sinks, int faults, long seed, Step.Upkeep upkeep)
      throws Exception {
    List<Step> plan = Step.plan(seed, faults, upkeep);
    try (KillRun run = new KillRun(sinks, seed)) {
      KillRun.Result result = run.play(plan);
      System.out.printf(
          "%n%s after %d faults with seed %d, %s%n", sinks, plan.size(), seed, upkeep);
      result.java().forEach((table, rows) -> System.out.println("Java, " + table + ": " + rows));
      result
          .python()
          .forEach((table, rows) -> System.out.println("PyIceberg, " + table + ": " + rows));
      System.out.println("Files that were listed but did not exist: " + result.deadFiles());
      System.out.println("Crash loops: " + result.repairs().size());
      result.repairs().forEach(error -> System.out.println("  " + error));
      if (sinks.equals("LINEAGE")) {
        KillIT.assertExact(result);
      }
    }
  }
}
