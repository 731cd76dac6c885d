package io.lineagesink.testing;

import io.lineagesink.internal.commit.CommitSettings;
import io.lineagesink.internal.commit.Committer;
import io.lineagesink.internal.commit.Machine;
import io.lineagesink.internal.format.StateCodec;
import io.lineagesink.internal.operator.Aggregator;
import io.lineagesink.internal.operator.FixedTarget;
import io.lineagesink.internal.operator.SinkCore;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.PendingFile;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.Written;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** One attempt of the sink without Flink, driven by hand, on a {@link MemoryCatalog}. */
public final class TestSink {
  public static final Target ORDERS = new Target("db.orders", "main");
  public static final Target USERS = new Target("db.users", "main");
  public static final Duration TIMEOUT = Duration.ofSeconds(10);

  public final RecordedEvents events = new RecordedEvents();
  public final Ledger ledger;
  public final SinkCore core;
  private final MemoryCatalog catalog;
  private final String runId;
  private long checkpointId;
  private int files;

  /** What an attempt is started with. Tests change the fields that matter to them. */
  public static final class Setup {
    public final MemoryCatalog catalog;
    public MemoryCatalog.Network network = MemoryCatalog.Network.SOUND;
    public Machine machine = new ManualMachine();
    public Duration timeout = TIMEOUT;
    public String acceptRewind = "";
    public String abandonPending = "";
    public Map<String, String> snapshotProperties = Map.of();
    public Committable.Mode mode = Committable.Mode.ADD;
    public FixedTarget fixed;
    public boolean checkpoints = true;
    public String nonce = "nonce";
    private long runs = 0x100;

    public Setup(MemoryCatalog.Kind kind, int formatVersion) {
      catalog = new MemoryCatalog(kind);
      catalog.create(ORDERS.table(), formatVersion);
      catalog.create(USERS.table(), formatVersion);
    }

    /** Builds an attempt from this state, or from none. It is not open yet. */
    public TestSink build(byte[] state) {
      return new TestSink(this, state);
    }

    public TestSink start(byte[] state) throws InterruptedException {
      TestSink sink = build(state);
      sink.core.open();
      return sink;
    }

    /** The row counts of the branch's data files, in ascending order. */
    public List<Long> rows(Target target) throws IOException {
      Table table = catalog.load(target.table(), MemoryCatalog.Network.SOUND);
      if (table.snapshot(target.branch()) == null) {
        return List.of();
      }
      List<Long> rows = new ArrayList<>();
      try (var tasks = table.newScan().useRef(target.branch()).planFiles()) {
        tasks.forEach(task -> rows.add(task.file().recordCount()));
      }
      return rows.stream().sorted().toList();
    }

    public Snapshot tip(Target target) {
      TableMetadata metadata = catalog.get(target.table());
      return metadata.snapshot(metadata.ref(target.branch()).snapshotId());
    }
  }

  private TestSink(Setup setup, byte[] state) {
    catalog = setup.catalog;
    ledger =
        state == null
            ? Ledger.fresh(Lineage.fresh("job", setup.nonce, "operator"))
            : StateCodec.decode(state);
    long random = setup.runs++;
    Run run =
        setup.checkpoints
            ? Run.withCheckpoints("job", random)
            : Run.withoutCheckpoints("job", random, setup.nonce);
    runId = run.id();
    CommitSettings settings =
        new CommitSettings(
            setup.timeout,
            setup.timeout.dividedBy(10),
            setup.timeout.multipliedBy(4).dividedBy(10),
            4,
            setup.acceptRewind,
            setup.abandonPending,
            setup.snapshotProperties);
    core =
        new SinkCore(
            ledger,
            new Aggregator(ledger, run, setup.mode),
            new Committer(
                ledger, run, settings, catalog.source(setup.network), setup.machine, events),
            setup.fixed);
  }

  /** Writes a data file, which tests tell from the others by its row count. */
  public PendingFile write(Target target, long rows) {
    PendingFile file = PendingFiles.data("memory:/data/" + runId + "-" + files++, 0, rows);
    write(target, List.of(file));
    return file;
  }

  public void write(Target target, List<PendingFile> written) {
    written.forEach(file -> catalog.storage().touch(file.path()));
    core.add(new Written(target, "", written), checkpointId + 1);
  }

  /** The writers have flushed for a checkpoint that was then aborted. */
  public void abort() {
    checkpointId++;
  }

  public byte[] barrier() throws InterruptedException {
    return barrier(null);
  }

  public byte[] barrier(Long watermark) throws InterruptedException {
    return core.checkpoint(++checkpointId, watermark);
  }

  public void complete() throws InterruptedException {
    core.checkpointCompleted(checkpointId);
  }

  /** Writes, checkpoints and commits. It returns the state, which lists the commit as pending. */
  public byte[] commit(Target target, long rows) throws InterruptedException {
    write(target, rows);
    byte[] state = barrier();
    complete();
    return state;
  }
}
