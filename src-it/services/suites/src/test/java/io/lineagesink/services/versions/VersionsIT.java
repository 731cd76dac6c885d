package io.lineagesink.services.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.Checkpoints;
import io.lineagesink.services.process.JavaServer;
import io.lineagesink.services.proxy.Gate;
import io.lineagesink.services.proxy.HttpCall;
import io.lineagesink.services.proxy.HttpProxy;
import io.lineagesink.testkit.TableRow;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The one jar on each supported Flink and Iceberg. Versions are written as "flink/iceberg". */
class VersionsIT {
  private static final List<String> SUPPORTED =
      List.of("1.20.3/1.11.0", "2.0.0/1.11.0", "2.1.1/1.11.0", "2.1.1/1.12.0");
  private static final String TOO_OLD = "2.0.0/1.10.0";
  private static final String OFTEN = "200 ms";
  private static final String NEVER = "10000 d";
  private static final Map<String, Shell> SHELLS = new HashMap<>();

  @AutoClose private static JavaServer server;
  @AutoClose private static Warehouse direct;

  private final Gate<HttpCall> gate = new Gate<>(HttpCall::addsData);
  @AutoClose private final HttpProxy proxy = new HttpProxy(server.port(), gate::handle);
  private final String name = "db.t" + UUID.randomUUID().toString().replace("-", "");
  private final Table table = direct.createTable(name);
  private final Path state = Build.workDirectory("state");

  VersionsIT() throws IOException {}

  @BeforeAll
  static void startProcesses() throws Exception {
    SHELLS.put(TOO_OLD, new Shell(TOO_OLD));
    for (String versions : SUPPORTED) {
      SHELLS.put(versions, new Shell(versions));
    }
    server = JavaServer.rest();
    direct = new Warehouse(RESTCatalog.class.getName(), server.restProperties());
  }

  @AfterAll
  static void stopShells() {
    SHELLS.values().forEach(Shell::close);
  }

  static Stream<Arguments> supported() {
    return SUPPORTED.stream()
        .flatMap(pair -> Stream.of(Arguments.of(pair, "SINGLE"), Arguments.of(pair, "DYNAMIC")));
  }

  @ParameterizedTest
  @MethodSource("supported")
  void restoreAfterLostResponseCommitsOnce(String versions, String sink) throws Exception {
    Shell shell = SHELLS.get(versions);
    CompletableFuture<HttpCall> lost = gate.onNextCommit(HttpCall::deliver);
    assertThat(start(shell, sink, OFTEN)).isEqualTo("started");
    Gate.fired(lost);
    assertThat(shell.ask("cancel")).isEqualTo("CANCELED");
    assertThat(Tables.recordCount(table)).isPositive();

    finish(shell, sink, Checkpoints.newest(state).orElseThrow());
    Tables.assertHolds(table, rows(0, 300, versions));
  }

  @ParameterizedTest
  @CsvSource({
    "1.20.3/1.11.0, 2.1.1/1.11.0, SINGLE",
    "1.20.3/1.11.0, 2.1.1/1.11.0, DYNAMIC",
    "2.1.1/1.11.0, 2.1.1/1.12.0, SINGLE",
    "2.1.1/1.11.0, 2.1.1/1.12.0, DYNAMIC"
  })
  void pendingCommitSurvivesAnUpgrade(String from, String to, String sink) throws Exception {
    Shell old = SHELLS.get(from);
    assertThat(start(old, sink, NEVER)).isEqualTo("started");
    String savepoint = old.ask("savepoint", state.toUri().toString());
    assertThat(savepoint).startsWith("file:");
    assertThat(old.ask("cancel")).isEqualTo("CANCELED");
    assertThat(Tables.recordCount(table)).isZero();

    finish(SHELLS.get(to), sink, savepoint);
    List<TableRow> expected = new ArrayList<>(rows(0, 100, from));
    expected.addAll(rows(100, 300, to));
    Tables.assertHolds(table, expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SINGLE", "DYNAMIC"})
  void olderIcebergFailsAtBuildAndNamesTheSupported(String sink) throws Exception {
    assertThat(start(SHELLS.get(TOO_OLD), sink, OFTEN))
        .startsWith("error")
        .contains("1.10.0", "1.11", "1.12");
  }

  private void finish(Shell shell, String sink, String restore) throws Exception {
    assertThat(start(shell, sink, OFTEN, "execution.state-recovery.path", restore))
        .isEqualTo("started");
    assertThat(shell.ask("finish")).isEqualTo("FINISHED");
  }

  private String start(Shell shell, String sink, String interval, String... more) throws Exception {
    List<String> words = new ArrayList<>(List.of("start", sink, proxy.uri(), name));
    Map.of(
            "execution.checkpointing.interval",
            interval,
            "execution.checkpointing.dir",
            state.toUri().toString(),
            "execution.checkpointing.externalized-checkpoint-retention",
            "RETAIN_ON_CANCELLATION",
            "restart-strategy.type",
            "none")
        .forEach((key, value) -> words.addAll(List.of(key, value)));
    words.addAll(List.of(more));
    return shell.ask(words.toArray(String[]::new));
  }

  private static List<TableRow> rows(long from, long to, String versions) {
    return LongStream.range(from, to).mapToObj(id -> new TableRow(id, versions)).toList();
  }
}
