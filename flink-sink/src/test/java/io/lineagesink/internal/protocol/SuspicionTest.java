package io.lineagesink.internal.protocol;

import static io.lineagesink.internal.protocol.Suspicion.Step.BELIEVE;
import static io.lineagesink.internal.protocol.Suspicion.Step.REOPEN;
import static io.lineagesink.internal.protocol.Suspicion.Step.WAIT;
import static io.lineagesink.internal.protocol.Timer.Length.CONFIRMATION;
import static io.lineagesink.internal.protocol.Timer.Length.GRACE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SuspicionTest {
  private static final Problem MISSING = new Problem.Missing();
  private static final Problem REPLACED = new Problem.Replaced("uuid");

  private final List<Timer> timers = new ArrayList<>();
  private final Suspicion suspicion = new Suspicion(MISSING, CONFIRMATION, timers::add);

  private static Problem rewound(Verdict.Rewind rewind) {
    return new Problem.Rewound(
        rewind, new Evidence(Head.Absent.NONE, null), null, false, false, List.of());
  }

  @Test
  void aProblemIsBelievedOnceItHasLastedAndANewConnectionShowsIt() {
    suspicion.shownAgain(MISSING, CONFIRMATION);
    assertThat(suspicion.next()).isEqualTo(WAIT);
    timers.get(0).end();
    suspicion.shownAgain(MISSING, null);

    assertThat(List.of(suspicion.next(), suspicion.next())).containsExactly(REOPEN, BELIEVE);
    assertThat(suspicion.isBelieved()).isTrue();
    assertThat(timers).hasSize(1);
  }

  @Test
  void anotherProblemHasToLastInItsTurn() {
    timers.get(0).end();
    suspicion.next();
    suspicion.next();

    suspicion.shownAgain(REPLACED, CONFIRMATION);

    assertThat(suspicion.isBelieved()).isFalse();
    assertThat(suspicion.next()).isEqualTo(WAIT);
    assertThat(suspicion.awaits(timers.get(0))).isFalse();
    assertThat(suspicion.awaits(timers.get(1))).isTrue();
  }

  @Test
  void soHasOneThatNeedsAnotherWaitOrTurnsFromBehindToAhead() {
    suspicion.shownAgain(MISSING, GRACE);
    suspicion.shownAgain(rewound(Verdict.Rewind.ROLLED_BACK), GRACE);
    suspicion.shownAgain(rewound(Verdict.Rewind.OTHER_COMMITS), GRACE);

    assertThat(timers).extracting(Timer::length).containsExactly(CONFIRMATION, GRACE, GRACE, GRACE);
  }

  @Test
  void aTableThatKeepsChangingItsStoryStillComesToAVerdict() {
    for (int i = 0; i < 9; i++) {
      suspicion.shownAgain(i % 2 == 0 ? REPLACED : MISSING, CONFIRMATION);
    }
    assertThat(timers).hasSize(4);
    timers.get(3).end();

    assertThat(List.of(suspicion.next(), suspicion.next())).containsExactly(REOPEN, BELIEVE);
    assertThat(suspicion.problem()).isEqualTo(REPLACED);
  }
}
