package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Decision;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What a look at every known target found.
 *
 * @param highestEpoch the highest epoch that ever committed to any of them
 */
record Survey(List<Problem> problems, int highestEpoch) {

  /** One target's part. It does not keep the table's metadata, of which there may be thousands. */
  static Survey of(Reading reading) {
    return new Survey(
        reading instanceof Reading.Blocked blocked ? List.of(blocked.problem()) : List.of(),
        reading.highestEpoch());
  }

  /** Joins the parts. Of two problems with one target, the first is kept. */
  static Survey join(List<Survey> parts) {
    Map<Target, Problem> problems = new TreeMap<>();
    int highestEpoch = 0;
    for (Survey part : parts) {
      part.problems.forEach(problem -> problems.putIfAbsent(problem.state().target(), problem));
      highestEpoch = Math.max(highestEpoch, part.highestEpoch);
    }
    return new Survey(List.copyOf(problems.values()), highestEpoch);
  }

  /** Reads every target afresh, as a restore of the committables that are ready would. */
  static Survey take(
      Ledger ledger,
      Predicate<Committable> ready,
      Run run,
      Context context,
      TargetReader.Depth depth)
      throws InterruptedException {
    Lineage lineage = ledger.lineage();
    Decision decision = new Decision(ledger.epoch(), run);
    List<Survey> parts = new ArrayList<>();
    Round.run(
        context,
        ledger.targets().stream().map(state -> state.upTo(ready)).toList(),
        state -> state.target().table(),
        (state, budget) -> {
          OpenTable table = context.tables().get(state.target().table());
          return of(new TargetReader(lineage, decision, table, budget, context).read(state, depth));
        },
        parts::add);
    return join(parts);
  }

  boolean rewound() {
    return problems.stream().anyMatch(Problem.Rewound.class::isInstance);
  }

  /**
   * The problems that stop the job: a table that is gone does not, if nothing was pending for it.
   */
  List<Problem> stopping() {
    return problems.stream()
        .filter(p -> !(p instanceof Problem.TableGone) || !p.impossible().isEmpty())
        .toList();
  }
}
