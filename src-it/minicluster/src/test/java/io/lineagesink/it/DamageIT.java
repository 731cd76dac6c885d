package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.SinkKind;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** A receipt or the sink's state is damaged, or comes from a later release. */
class DamageIT extends Scenario {
  @BothSinks
  void damagedReceiptStopsARunningJobUntilItIsRemoved(SinkKind sink) {
    given(sink);
    Stopped stopped = refusedAfterChangingTheReceipt(text -> text.replace("epoch=0", "epoch=1"));

    assertThat(stopped.refusal().text()).contains(T.toString(), receiptKey(T), "damaged");
    table(T).updateProperties().remove(receiptKey(T)).commit();
    assertGoesOn(restore(stopped.checkpoint()));
  }

  @BothSinks
  void receiptFromALaterReleaseStopsARunningJob(SinkKind sink) {
    given(sink);
    Stopped stopped = refusedAfterChangingTheReceipt(text -> text.replaceFirst("v=1;", "v=99;"));

    assertThat(stopped.refusal().text()).contains(receiptKey(T), "version 99");
  }

  private Stopped refusedAfterChangingTheReceipt(UnaryOperator<String> change) {
    Job job = start();
    commit(job);
    String key = receiptKey(T);
    table(T).updateProperties().set(key, change.apply(table(T).properties().get(key))).commit();
    write();
    return refusedCommit(job);
  }

  @BothSinks
  void damagedReceiptOfAnotherJobIsLeftAlone(SinkKind sink) {
    given(sink);
    String key = "lineage.receipt." + "0".repeat(32);
    table(T).updateProperties().set(key, "not a receipt").commit();

    assertGoesOn(start());
    assertThat(table(T).properties()).containsEntry(key, "not a receipt");
  }

  @BothSinks
  void damagedStateIsRefused(SinkKind sink) throws IOException {
    given(sink);
    String savepoint = finish(start());
    Path metadata = Path.of(URI.create(savepoint)).resolve("_metadata");
    byte[] bytes = Files.readAllBytes(metadata);
    String lineage = table(T).currentSnapshot().summary().get("lineage.id");
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(lineage)] ^= 1;
    Files.write(metadata, bytes);

    assertThat(refusedRestore(spec, savepoint).text()).contains("state", "damaged");
  }
}
