package io.lineagesink.internal.protocol;

import io.lineagesink.testing.MemoryCatalog;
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
final class TableBuilder {
  static final Lineage LINEAGE = new Lineage("a".repeat(32), "operator");
  static final Target MAIN = new Target("db.t", "main");
  static final Target AUDIT = new Target("db.t", "audit");
  static final Run RUN = Run.withCheckpoints("job", 0xF);

  TableMetadata metadata;

  TableBuilder(int formatVersion) {
    metadata = new MemoryCatalog(MemoryCatalog.Kind.SWAP).create("db.t", formatVersion);
  }

  /** The stamp of run 1, 2, and so on. */
  static Stamp stamp(int run, long sequence) {
    return new Stamp("%016x".formatted(run), sequence);
  }

  static Committable committable(Target target, int epoch, Stamp stamp, Stamp predecessor) {
    return new Committable(
        LINEAGE, target, epoch, stamp, predecessor, 1, null, Committable.Mode.ADD, List.of());
  }

  /** Our commit of run 1 to main, with its receipt. */
  TableBuilder ours(long id, long sequence) {
    return ours(id, MAIN, 0, stamp(1, sequence));
  }

  TableBuilder ours(long id, Target target, int epoch, Stamp stamp) {
    Evidence evidence = Evidence.read(metadata, LINEAGE, target);
    Summary summary = new Summary(LINEAGE, target, epoch, stamp, null);
    add(
        id,
        target.branch(),
        Ancestry.tip(metadata, target.branch()),
        summary.toProperties("job", 1));
    Receipt receipt = evidence.receiptFor(summary, metadata.snapshot(id), metadata.uuid(), RUN);
    return property(receipt.key(), ReceiptCodec.encode(receipt));
  }

  TableBuilder foreign(long id) {
    return foreign(id, "main");
  }

  TableBuilder foreign(long id, String branch) {
    return add(id, branch, Ancestry.tip(metadata, branch), Map.of());
  }

  TableBuilder add(long id, String branch, Long parent, Map<String, String> summary) {
    String entries =
        summary.entrySet().stream()
            .map(e -> ", \"%s\": \"%s\"".formatted(e.getKey(), e.getValue()))
            .collect(Collectors.joining());
    Snapshot snapshot =
        SnapshotParser.fromJson(
            """
            {"sequence-number": %d, "snapshot-id": %d, %s "timestamp-ms": %d,
             "summary": {"operation": "append"%s}, "manifest-list": "none"}"""
                .formatted(
                    metadata.nextSequenceNumber(),
                    id,
                    parent == null ? "" : "\"parent-snapshot-id\": " + parent + ",",
                    metadata.lastUpdatedMillis(),
                    entries));
    return edit(builder -> builder.setBranchSnapshot(snapshot, branch));
  }

  TableBuilder set(String branch, long id) {
    return edit(builder -> builder.setBranchSnapshot(id, branch));
  }

  TableBuilder expire(Long... ids) {
    return edit(builder -> builder.removeSnapshots(List.of(ids)));
  }

  TableBuilder drop(String branch) {
    return edit(builder -> builder.removeRef(branch));
  }

  TableBuilder property(String key, String value) {
    return edit(builder -> builder.setProperties(Map.of(key, value)));
  }

  TableBuilder withoutReceipt() {
    return edit(builder -> builder.removeProperties(Set.of(Receipts.key(LINEAGE, MAIN))));
  }

  TableBuilder edit(UnaryOperator<TableMetadata.Builder> change) {
    metadata = change.apply(TableMetadata.buildFrom(metadata)).build();
    return this;
  }

  Evidence evidence() {
    return Evidence.read(metadata, LINEAGE, MAIN);
  }

  /** "NONE", "UNKNOWN", or the head's sequence and source, such as "2 RECEIPT". */
  String head(Target target) {
    Head head = Evidence.read(metadata, LINEAGE, target).head();
    return head instanceof Head.At at ? at.stamp().sequence() + " " + at.source() : head.toString();
  }

  String head() {
    return head(MAIN);
  }
}
