package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TestSink.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.internal.protocol.FixedTarget;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.table.IcebergFiles;
import io.lineagesink.testing.CapturedLog;
import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.OtherTools;
import io.lineagesink.testing.ScriptedNetwork;
import io.lineagesink.testing.TestSink;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A sink over tables in memory, and ways to get at its refusals. */
abstract class SinkCase {
  final TestSink.Setup setup = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2);
  final MemoryCatalog catalog = setup.catalog;
  final ScriptedNetwork network = new ScriptedNetwork();

  final OtherTools tools = new OtherTools(catalog, ORDERS.table());

  SinkCase() {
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
    tools.setMain(snapshotId);
  }

  /** The state of a job that has committed one row to each target, and has nothing pending. */
  byte[] idleState(Target... targets) throws InterruptedException {
    TestSink job = setup.start(null);
    for (Target target : targets) {
      job.commit(target, 1);
    }
    return job.barrier();
  }

  FixedTarget fixed(String branch) {
    return new FixedTarget(ORDERS.table(), branch, catalog.get(ORDERS.table()).uuid());
  }

  /** Makes every read of the table fail like this. */
  void failReads(Target target, Supplier<? extends Throwable> error) {
    network.onRead =
        table -> {
          if (table.equals(target.table())) {
            throwUnchecked(error.get());
          }
        };
  }

  /** Makes every commit to the target fail like this. */
  void failCommits(Target target, Supplier<? extends Throwable> error) {
    network.otherwise =
        request -> {
          if (request.table.equals(target.table())
              && request
                  .snapshots()
                  .get(0)
                  .summary()
                  .get("lineage.branch")
                  .equals(target.branch())) {
            throwUnchecked(error.get());
          }
          request.apply();
        };
  }

  /** Lets just that much time pass, whether or not the engine has work. */
  static void runFor(TestSink job, long seconds) {
    job.machine.after(Duration.ofSeconds(seconds), () -> {});
    job.machine.run(Duration.ofSeconds(seconds));
  }

  /** Another tool appends these files to orders. */
  void addByHand(List<PendingFile> files) {
    AppendFiles append = tools.load().newAppend();
    IcebergFiles.toDataFiles(files, catalog.get(ORDERS.table())).forEach(append::appendFile);
    append.commit();
  }

  void mend() {
    network.onRead = table -> {};
    network.otherwise = MemoryCatalog.Request::apply;
  }

  private static void throwUnchecked(Throwable error) {
    if (error instanceof Error fatal) {
      throw fatal;
    }
    throw (RuntimeException) error;
  }

  static RuntimeException forbidden() {
    return new ForbiddenException("no access");
  }

  static Throwable error(String answer) {
    return switch (answer) {
      case "403" -> forbidden();
      case "404" -> new NoSuchTableException("404");
      case "503" -> new ServiceUnavailableException("down");
      case "hang" -> new ManualMachine.Hang();
      default -> throw new IllegalArgumentException(answer);
    };
  }

  static List<String> warnings(CapturedLog log) {
    return log.lines.stream().filter(line -> line.startsWith("WARN")).toList();
  }
}
