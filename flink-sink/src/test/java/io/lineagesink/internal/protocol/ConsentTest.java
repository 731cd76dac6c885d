package io.lineagesink.internal.protocol;

import static io.lineagesink.testing.TableBuilder.AUDIT;
import static io.lineagesink.testing.TableBuilder.LINEAGE;
import static io.lineagesink.testing.TableBuilder.MAIN;
import static io.lineagesink.testing.TableBuilder.committable;
import static io.lineagesink.testing.TableBuilder.stamp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConsentTest {
  private static final Lineage OTHER = new Lineage("b".repeat(32), "operator");

  @Test
  void aRewindTokenActsOnlyAboveEveryEpochOfItsLineage() {
    RewindConsent consent =
        RewindConsent.parse(
            RewindConsent.token(LINEAGE, 3, List.of())
                + " , "
                + RewindConsent.token(LINEAGE, 1, List.of()));
    assertThat(consent.tokenEpoch(LINEAGE, 2, 2)).hasValue(3);
    assertThat(consent.tokenEpoch(LINEAGE, 3, 0)).isEmpty();
    assertThat(consent.tokenEpoch(LINEAGE, 0, 3)).isEmpty();
    assertThat(consent.tokenEpoch(OTHER, 0, 0)).isEmpty();
    assertThat(consent.acceptsUnasked(0, 0)).isFalse();
  }

  @Test
  void aRewindTokenAcceptsOnlyTheRollbacksThatItNames() {
    RewindConsent consent = RewindConsent.parse(RewindConsent.token(LINEAGE, 2, List.of(MAIN)));

    assertThat(consent.acceptsRollback(LINEAGE, 2, MAIN)).isTrue();
    assertThat(consent.acceptsRollback(LINEAGE, 2, AUDIT)).isFalse();
    assertThat(consent.acceptsRollback(LINEAGE, 3, MAIN)).isFalse();
    assertThat(consent.acceptsRollback(OTHER, 2, MAIN)).isFalse();
  }

  @Test
  void aTokenForATableCoversTheCommitsUpToTheOneThatItNames() {
    List<Committable> owed =
        List.of(
            committable(MAIN, 0, stamp(1, 1), null),
            committable(MAIN, 0, stamp(1, 2), stamp(1, 1)),
            committable(MAIN, 0, stamp(1, 3), stamp(1, 2)));
    List<Committable> second = List.of(owed.get(1));

    assertThat(
            AbandonConsent.parse(AbandonConsent.NONE.token(LINEAGE, List.of(), second))
                .coveredForTable(owed))
        .isEqualTo(owed.subList(0, 2));
    assertThat(
            AbandonConsent.parse(AbandonConsent.NONE.token(LINEAGE, second, List.of()))
                .coveredForTable(owed))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "db.old; db.old; dbXold",
        " db.a , db.b ; db.b; db.c",
        "db.tmp_*; db.tmp_7; db.tmp",
        "db.tmp_.*; db.tmp_7; db.other",
        "db\\.t\\d*; db.t12; db.tx",
        "db.t[0-9]*; db.t12; db.tx",
        "db.a+b; db.a+b; db.b"
      })
  void retiredTablesAreNamesOrPatterns(String value, String matching, String other) {
    assertThat(RetiredTables.parse(value).matches(matching)).isTrue();
    assertThat(RetiredTables.parse(value).matches(other)).isFalse();
    assertThat(RetiredTables.NONE.matches(matching)).isFalse();
  }

  @Test
  void alwaysLeavesAJobThatWasTakenOverStopped() {
    RewindConsent consent = RewindConsent.parse("always");
    assertThat(consent.acceptsUnasked(1, 1)).isTrue();
    assertThat(consent.acceptsUnasked(1, 2)).isFalse();
    assertThat(consent.tokenEpoch(LINEAGE, 0, 0)).isEmpty();
  }

  @Test
  void anAbandonTokenCoversOnlyWhatItNames() {
    Committable named = committable(MAIN, 0, stamp(1, 1), null);
    AbandonConsent consent =
        AbandonConsent.parse(AbandonConsent.NONE.token(LINEAGE, List.of(named), List.of()));
    assertThat(consent.covers(named)).isTrue();
    assertThat(consent.covers(committable(MAIN, 0, stamp(2, 1), null))).isFalse();
    assertThat(consent.covers(committable(AUDIT, 0, stamp(1, 1), null))).isFalse();
    assertThat(
            AbandonConsent.parse(AbandonConsent.NONE.token(OTHER, List.of(named), List.of()))
                .covers(named))
        .isFalse();
    assertThat(AbandonConsent.parse(" ").covers(named)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "x-0123456789ab",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-0",
        ","
      })
  void anythingElseIsInvalid(String value) {
    assertThatThrownBy(() -> RewindConsent.parse(value))
        .hasMessageStartingWith("Invalid lineage.accept-rewind: " + value);
    assertThatThrownBy(() -> AbandonConsent.parse(value))
        .hasMessageStartingWith("Invalid lineage.abandon-pending: " + value);
  }
}
