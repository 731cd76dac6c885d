package io.lineagesink.internal.commit;

import static io.lineagesink.testing.TestSink.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.ScriptedNetwork;
import io.lineagesink.testing.TestSink;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A sink over tables in memory, and ways to get at its refusals. */
abstract class RefusalCase {
  final TestSink.Setup setup = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2);
  final MemoryCatalog catalog = setup.catalog;
  final ScriptedNetwork network = new ScriptedNetwork();

  RefusalCase() {
    setup.network = network;
  }

  static String refusal(ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOf(CommitRefusedException.class)
        .actual()
        .getMessage();
  }

  String refusalOnRestore(byte[] state) {
    network.drain();
    String message = refusal(() -> setup.start(state));
    assertThat(network.requests).doesNotContain("commit");
    return message;
  }

  static String token(String option, String message) {
    return Pattern.compile(option + "=(\\S+)")
        .matcher(message)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  void setMain(long snapshotId) {
    catalog.edit(ORDERS.table(), table -> table.setBranchSnapshot(snapshotId, "main"));
  }
}
