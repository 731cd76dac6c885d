package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ForgetTest extends LakeCase {
  private static final String A = "aaaaaaaa11111111";
  private static final String B = "aaaaaaaa22222222";
  private static final String FORGET = "forget db.t --apply --lineage " + A;

  private TestTable t;
  private String receipt;

  @BeforeEach
  void commit() {
    t = lake.create(2);
    t.lineage(A, 1, t.file("a"));
    receipt = t.receipts().get(0);
  }

  @Test
  void firstSaysWhatProtectionGoes() {
    String command = "forget db.t --lineage aaaaaaaa";
    lake.run(command).exits(1).says(receipt, "until it expires", "refuses", "can repeat rows");
    t.append(t.file("b"));
    t.expire(TestTable.Cleanup.INCREMENTAL);

    lake.run(command).exits(1).says("the receipt is its only evidence");

    assertThat(t.receipts()).containsExactly(receipt);
  }

  @Test
  void removesOnlyThatLineagesReceiptForThatBranch() {
    t.lineage(B, 1, t.file("b"));
    t.lineage(A, "side", 0, 1, 1, t.file("c"));
    lake.run("forget db.t --apply --lineage aaaaaaaa").fails("fits", A, B);
    lake.run("forget db.t --apply --lineage a").fails("at least the first 8");

    lake.run(FORGET).exits(0).says("Done");
    lake.run(FORGET).exits(0).says("Nothing to do");

    assertThat(t.receipts()).hasSize(2).doesNotContain(receipt);
    assertThat(t.rows()).containsExactly("a", "b");
  }

  @Test
  void survivesALostResponse() {
    lake.loseNextResponse();

    lake.run(FORGET).exits(0).says("Done");

    assertThat(lake.commits).hasValue(1);
    assertThat(t.receipts()).isEmpty();
  }

  @Test
  void refusesALineageThatTurnsOutToBeAlive() {
    lake.beforeNextCommit(() -> t.lineage(A, 2, t.file("b")));

    lake.run(FORGET).exits(1).says("not retired");

    assertThat(t.receipts()).containsExactly(receipt);
  }

  @Test
  void removesADamagedReceiptByItsNameAndNoOtherProperty() {
    t.table().updateProperties().set(receipt, "garbage").commit();

    lake.run("forget db.t --apply --lineage commit.retry.num-retries")
        .exits(0)
        .says("Nothing to do");
    lake.run("forget db.t --apply --lineage " + receipt).exits(0).says("Done");

    assertThat(t.metadata().properties())
        .containsKey("commit.retry.num-retries")
        .doesNotContainKey(receipt);
  }
}
