package io.lineagesink.testing;

import io.lineagesink.internal.format.ReceiptCodec;
import io.lineagesink.internal.format.Receipts;
import io.lineagesink.internal.protocol.Ancestry;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Evidence;
import io.lineagesink.internal.protocol.Head;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Receipt;
import io.lineagesink.internal.protocol.Run;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.Summary;
import io.lineagesink.internal.protocol.Target;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;

/**
 * Table metadata with a history written by hand. Snapshot IDs are small numbers; no file exists.
 */
public final class TableBuilder {
  public static final Lineage LINEAGE = new Lineage("a".repeat(32), "operator");
  public static final Target MAIN = new Target("db.t", "main");
  public static final Target AUDIT = new Target("db.t", "audit");
  public static final Run RUN = Run.withCheckpoints("job", 0xF);

  public TableMetadata metadata;

  /** Whether our commits are those of release 0.1.0. */
  public boolean released;

  public TableBuilder(int formatVersion) {
    metadata = new MemoryCatalog(MemoryCatalog.Kind.SWAP).create("db.t", formatVersion);
  }

  /** The stamp of run 1, 2, and so on. */
  public static Stamp stamp(int run, long sequence) {
    return new Stamp("%016x".formatted(run), sequence);
  }

  public static Committable committable(Target target, int epoch, Stamp stamp, Stamp predecessor) {
    return new Committable(
        LINEAGE,
        target,
        epoch,
        stamp,
        predecessor,
        1,
        null,
        Committable.Mode.ADD,
        List.of(PendingFiles.data("memory:/" + stamp, 0, 1)),
        null);
  }

  /** Our commit of run 1 to main, with its receipt. */
  public TableBuilder ours(long id, long sequence) {
    return ours(id, MAIN, 0, stamp(1, sequence));
  }

  public TableBuilder ours(long id, Target target, int epoch, Stamp stamp) {
    Evidence evidence = Receipts.evidence(metadata, LINEAGE, target);
    Summary summary = new Summary(LINEAGE, target, epoch, stamp, null);
    Map<String, String> properties = summary.toProperties(id, "job", 1);
    if (released) {
      properties.remove(Summary.SNAPSHOT);
    }
    add(id, target.branch(), Ancestry.tip(metadata, target.branch()), properties);
    Receipt receipt =
        evidence.receiptFor(
            summary,
            metadata.snapshot(id),
            metadata.uuid(),
            RUN,
            released ? 0 : Receipts.nextOrder(metadata));
    return property(receipt.key(), ReceiptCodec.encode(receipt));
  }

  public TableBuilder foreign(long id) {
    return foreign(id, "main");
  }

  public TableBuilder foreign(long id, String branch) {
    return add(id, branch, Ancestry.tip(metadata, branch), Map.of());
  }

  public TableBuilder add(long id, String branch, Long parent, Map<String, String> summary) {
    String entries =
        summary.entrySet().stream()
            .filter(e -> !e.getKey().equals("operation"))
            .map(e -> ", \"%s\": \"%s\"".formatted(e.getKey(), e.getValue()))
            .collect(Collectors.joining());
    Snapshot snapshot =
        SnapshotParser.fromJson(
            """
            {"sequence-number": %d, "snapshot-id": %d, %s "timestamp-ms": %d,
             "summary": {"operation": "%s"%s}, "manifest-list": "none"}"""
                .formatted(
                    metadata.nextSequenceNumber(),
                    id,
                    parent == null ? "" : "\"parent-snapshot-id\": " + parent + ",",
                    metadata.lastUpdatedMillis(),
                    summary.getOrDefault("operation", "append"),
                    entries));
    return edit(builder -> builder.setBranchSnapshot(snapshot, branch));
  }

  public TableBuilder set(String branch, long id) {
    return edit(builder -> builder.setBranchSnapshot(id, branch));
  }

  public TableBuilder expire(Long... ids) {
    return edit(builder -> builder.removeSnapshots(List.of(ids)));
  }

  public TableBuilder drop(String branch) {
    return edit(builder -> builder.removeRef(branch));
  }

  public TableBuilder property(String key, String value) {
    return edit(builder -> builder.setProperties(Map.of(key, value)));
  }

  public TableBuilder withoutReceipt() {
    return edit(builder -> builder.removeProperties(Set.of(Receipt.key(LINEAGE, MAIN))));
  }

  public TableBuilder edit(UnaryOperator<TableMetadata.Builder> change) {
    metadata = change.apply(TableMetadata.buildFrom(metadata)).build();
    return this;
  }

  public Evidence evidence() {
    return Receipts.evidence(metadata, LINEAGE, MAIN);
  }

  /** "NONE", "UNKNOWN", or the head's sequence and source, such as "2 RECEIPT". */
  public String head(Target target) {
    Head head = Receipts.evidence(metadata, LINEAGE, target).head();
    return head instanceof Head.At at ? at.stamp().sequence() + " " + at.source() : head.toString();
  }

  public String head() {
    return head(MAIN);
  }
}
