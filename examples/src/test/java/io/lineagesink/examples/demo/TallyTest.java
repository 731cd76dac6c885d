package io.lineagesink.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {
  private final Tally tally = new Tally();

  @Test
  void equalLinesAreNotDuplicates() {
    for (int i = 0; i < 3; i++) {
      tally.addInputRow(List.of("a", 1L));
      tally.addTableRow(List.of("a", 1L));
    }

    assertThat(List.of(tally.duplicates(), tally.lost())).containsExactly(0L, 0L);
  }

  @Test
  void duplicateDoesNotHideLoss() {
    List.of("a", "b", "b").forEach(value -> tally.addInputRow(List.of(value)));
    List.of("a", "a", "b").forEach(value -> tally.addTableRow(List.of(value)));

    assertThat(List.of(tally.duplicates(), tally.lost())).containsExactly(1L, 1L);
  }

  @Test
  void rowsThatOnlyLookAlikeDiffer() {
    tally.addInputRow(Arrays.asList(null, "x"));
    tally.addInputRow(List.of("a,", "b"));
    tally.addTableRow(Arrays.asList("x", null));
    tally.addTableRow(List.of("", "x"));
    tally.addTableRow(List.of("null", "x"));
    tally.addTableRow(List.of("a", ",b"));

    assertThat(List.of(tally.duplicates(), tally.lost())).containsExactly(4L, 2L);
  }
}
