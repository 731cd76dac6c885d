package io.lineagesink.internal.protocol;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.TableMetadata;

/** The receipts among a table's properties. */
public final class Receipts {
  public static final String PREFIX = "lineage.receipt.";

  /** Per branch, counted apart for jobs with and without checkpoints. */
  static final int MAX_PER_BRANCH = 100;

  private Receipts() {}

  public static String key(Lineage lineage, Target target) {
    return PREFIX
        + Digest.of(32, lineage.id(), lineage.operatorId(), target.table(), target.branch());
  }

  /**
   * The lineage's receipt for the target, or null.
   *
   * @throws UnreadableException if the property is there but cannot be trusted
   */
  @Nullable
  public static Receipt find(TableMetadata metadata, Lineage lineage, Target target) {
    String key = key(lineage, target);
    String text = metadata.properties().get(key);
    if (text == null) {
      return null;
    }
    try {
      Receipt receipt = ReceiptCodec.decode(text);
      if (!receipt.lineage().equals(lineage) || !receipt.target().equals(target)) {
        throw new UnreadableException("it is damaged (it names another lineage or target)");
      }
      // A table created with another table's properties has none of that table's commits.
      return receipt.tableUuid().equals(uuid(metadata)) ? receipt : null;
    } catch (UnreadableException e) {
      throw new UnreadableException(
          "the receipt in the table property " + key + " cannot be read: " + e.getMessage(), e);
    }
  }

  /** The table's UUID. Early v1 tables have none until their next commit. */
  public static String uuid(TableMetadata metadata) {
    return Objects.toString(metadata.uuid(), "");
  }

  /** The keys of the receipts that must make room for a new one, oldest position first. */
  public static Set<String> evictedBy(Receipt added, TableMetadata metadata) {
    if (metadata.properties().containsKey(added.key())) {
      return Set.of();
    }
    Map<String, Position> rivals = new TreeMap<>();
    Map<String, Position> ofDroppedBranches = new TreeMap<>();
    metadata
        .properties()
        .forEach(
            (key, text) -> {
              Receipt other = key.startsWith(PREFIX) ? readable(text) : null;
              if (other == null || other.checkpointed() != added.checkpointed()) {
                return;
              }
              if (other.target().branch().equals(added.target().branch())) {
                rivals.put(key, other.head().position());
              } else if (metadata.ref(other.target().branch()) == null) {
                ofDroppedBranches.put(key, other.head().position());
              }
            });
    // The dropped branches share one cap, or a branch per day would pile up receipts for ever.
    return Stream.concat(
            oldest(rivals, rivals.size() + 1 - MAX_PER_BRANCH, metadata),
            oldest(ofDroppedBranches, ofDroppedBranches.size() - MAX_PER_BRANCH, metadata))
        .collect(Collectors.toSet());
  }

  private static Stream<String> oldest(
      Map<String, Position> receipts, int count, TableMetadata metadata) {
    if (count < 1) {
      return Stream.empty();
    }
    // On format v1 every sequence number is 0: there, the order of the retained snapshots decides.
    Map<Long, Integer> order = new HashMap<>();
    metadata.snapshots().forEach(snapshot -> order.put(snapshot.snapshotId(), order.size()));
    return receipts.entrySet().stream()
        .sorted(
            Map.Entry.comparingByValue(
                Comparator.comparingLong(Position::sequenceNumber)
                    .thenComparingInt(position -> order.getOrDefault(position.snapshotId(), -1))))
        .limit(count)
        .map(Map.Entry::getKey);
  }

  /** Another job's unreadable receipt is not ours to remove, nor a reason to stop. */
  @Nullable
  private static Receipt readable(String text) {
    try {
      return ReceiptCodec.decode(text);
    } catch (UnreadableException e) {
      return null;
    }
  }
}
