package io.lineagesink.internal.protocol;

import static io.lineagesink.internal.protocol.TableBuilder.AUDIT;
import static io.lineagesink.internal.protocol.TableBuilder.LINEAGE;
import static io.lineagesink.internal.protocol.TableBuilder.MAIN;
import static io.lineagesink.internal.protocol.TableBuilder.committable;
import static io.lineagesink.internal.protocol.TableBuilder.stamp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsentTest {
  private static final Lineage OTHER = new Lineage("b".repeat(32), "operator");

  @Test
  void aRewindTokenActsOnlyAboveEveryEpochOfItsLineage() {
    RewindConsent consent =
        RewindConsent.parse(
            RewindConsent.token(LINEAGE, 3) + " , " + RewindConsent.token(LINEAGE, 1));
    assertThat(consent.tokenEpoch(LINEAGE, 2, 2)).hasValue(3);
    assertThat(consent.tokenEpoch(LINEAGE, 3, 0)).isEmpty();
    assertThat(consent.tokenEpoch(LINEAGE, 0, 3)).isEmpty();
    assertThat(consent.tokenEpoch(OTHER, 0, 0)).isEmpty();
    assertThat(consent.acceptsUnasked(0, 0)).isFalse();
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
    AbandonConsent consent = AbandonConsent.parse(AbandonConsent.token(LINEAGE, List.of(named)));
    assertThat(consent.covers(named)).isTrue();
    assertThat(consent.covers(committable(MAIN, 0, stamp(2, 1), null))).isFalse();
    assertThat(consent.covers(committable(AUDIT, 0, stamp(1, 1), null))).isFalse();
    assertThat(AbandonConsent.parse(AbandonConsent.token(OTHER, List.of(named))).covers(named))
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
