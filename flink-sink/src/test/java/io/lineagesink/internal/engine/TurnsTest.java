package io.lineagesink.internal.engine;

import static io.lineagesink.testing.TableBuilder.LINEAGE;
import static io.lineagesink.testing.TableBuilder.RUN;
import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.internal.protocol.Origin;
import io.lineagesink.internal.protocol.Request;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.table.OpenTable;
import io.lineagesink.internal.table.Signature;
import io.lineagesink.internal.table.StorageWork;
import io.lineagesink.testing.ManualMachine;
import io.lineagesink.testing.MemoryCatalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The size of tables' metadata bounds how many work at once, and how many stay open. */
class TurnsTest implements StorageWork.Progress {
  private static final long MB = 1 << 20;

  private final MemoryCatalog catalog = new MemoryCatalog(MemoryCatalog.Kind.SWAP);
  private final List<String> opened = new ArrayList<>();
  private final List<Turns.Turn> started = new ArrayList<>();
  private OpenTables tables;
  private Turns turns;

  @Override
  public void checkWanted() {}

  @Override
  public void advanced(String path) {}

  private void withRoomFor(long bytes) {
    Signature signature = new Signature(LINEAGE, RUN, Origin.of("", "", ""), Map.of());
    tables =
        new OpenTables(name -> new OpenTable(name, signature, full -> opened.add(name)), bytes);
    Connections connections =
        new Connections(
            () -> catalog.source(MemoryCatalog.Network.SOUND), new ManualMachine(), Duration.ZERO);
    turns = new Turns(16, tables, connections, bytes);
  }

  /** Creates tables whose metadata weighs a little more than that. */
  private void create(int megabytes, String... names) {
    Map<String, String> properties =
        IntStream.range(0, megabytes * 2048)
            .boxed()
            .collect(Collectors.toMap(i -> "k" + i, i -> ""));
    for (String name : names) {
      catalog.create(name, 2);
      catalog.edit(name, table -> table.setProperties(properties));
    }
  }

  private void ask(String... names) {
    for (String name : names) {
      turns.ask(name, started::add, () -> {});
    }
    turns.admit();
  }

  private void read(Turns.Turn turn, String name) {
    turn.table()
        .answer(
            new Target(name, "main"),
            new Request.Read(Request.Freshness.FRESH, false),
            turn.source(),
            new StorageWork(Runnable::run, 1, this));
    turn.answered();
    turns.admit();
  }

  private void useOneByOne(String... names) {
    for (String name : names) {
      ask(name);
      Turns.Turn turn = started.remove(0);
      read(turn, name);
      turn.end();
    }
  }

  @Test
  void snapshotsAndPropertiesBothAddToATablesWeight() {
    withRoomFor(100 * MB);
    create(0, "empty", "old");
    create(1, "described");
    IntStream.range(0, 256).forEach(i -> catalog.foreignCommit("old", "main"));

    useOneByOne("empty", "old", "described");

    assertThat(tables.weight("empty")).isBetween(4096L, 8192L);
    assertThat(tables.weight("old") - tables.weight("empty")).isEqualTo(MB);
    assertThat(tables.weight("described") - tables.weight("empty")).isEqualTo(MB);
  }

  @Test
  void tablesThatWereNeverReadCountAsLargeUntilOneIs() {
    withRoomFor(64 * MB);
    create(0, "a");
    ask("a", "b", "c", "d", "e", "f", "g", "h");
    assertThat(started).hasSize(2);

    read(started.get(0), "a");

    assertThat(started).as("a, b at 32 MB, and three at 8 MB").hasSize(5);
  }

  @Test
  void aTableThatIsTooLargeWorksAlone() {
    withRoomFor(2 * MB);
    create(1, "a", "b");
    useOneByOne("a", "b");
    ask("a", "b");
    assertThat(started).hasSize(1);

    started.get(0).end();
    turns.admit();

    assertThat(started).hasSize(2);
  }

  @Test
  void aSilentTableThatWasNeverReadGivesUpItsRoomUntilItAnswers() {
    withRoomFor(32 * MB);
    create(9, "silent");
    ask("silent", "b", "c");
    started.get(0).stall();
    turns.admit();
    assertThat(started).hasSize(2);

    read(started.get(0), "silent");
    started.get(1).end();
    create(0, "c");
    ask("d");
    read(started.get(2), "c");

    assertThat(started).as("d waits for the 27 MB of the silent one").hasSize(3);
  }

  @Test
  void aSilentTableKeepsTheRoomThatItIsKnownToTake() {
    withRoomFor(7 * MB);
    create(1, "silent", "b", "c");
    useOneByOne("silent", "b", "c");
    ask("silent", "b", "c");
    started.get(0).stall();
    turns.admit();
    assertThat(started).hasSize(2);

    started.get(0).abandon();
    turns.admit();

    assertThat(started).hasSize(3);
    assertThat(turns.active()).isEqualTo(2);
  }

  @Test
  void theTableThatHasRestedLongestIsClosedWhenRoomRunsOut() {
    withRoomFor(2 * MB + MB / 2);
    create(1, "a", "b", "c");

    useOneByOne("a", "b", "a", "b", "a", "c", "a", "c", "b");

    assertThat(opened).containsExactly("a", "b", "c", "b");
  }

  @Test
  void smallTablesCountForTheManifestsThatTheyKeep() {
    withRoomFor(64 << 10);
    create(0, "a", "b");

    useOneByOne("a", "b", "a");

    assertThat(opened).containsExactly("a", "b", "a");
  }

  @Test
  void theLastTableStaysOpenWhateverItsSize() {
    withRoomFor(MB / 2);
    create(1, "a");

    useOneByOne("a", "a");

    assertThat(opened).containsExactly("a");
  }
}
