package io.lineagesink.simulation;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/** What really happened to one table. It forgets nothing, and never reads a receipt. */
final class History {
  final Map<Long, Node> nodes = new LinkedHashMap<>();

  /** Routes that have lost a commit or their receipt, and have not been committed to since. */
  final Set<Claim> disturbed = new HashSet<>();

  /** While any route is disturbed, expiry spares the branches from this node on. */
  int floor = Integer.MAX_VALUE;

  boolean everExpired;

  /** Commits that have lost their summary and their receipt. */
  final Set<Long> unmarked = new HashSet<>();

  /** The properties before the sink's last swap, if that added one snapshot. */
  Map<String, String> propertiesBeforeLast;

  enum Kind {
    COMMIT,
    /** Someone's cherry-pick of a commit, whose claim, stamp and rows it has. */
    PICK,
    FOREIGN
  }

  /** One pipeline's share of a branch. */
  record Claim(Pipeline pipeline, String branch) {}

  /**
   * A snapshot.
   *
   * @param claim null for other writers' snapshots
   */
  record Node(
      long id,
      Node parent,
      int order,
      Kind kind,
      Set<String> liveFiles,
      Set<String> metadataFiles,
      Claim claim,
      int epoch,
      String stamp,
      Set<Integer> rows,
      long watermark) {

    Stream<Node> ancestry() {
      return Stream.iterate(this, Objects::nonNull, Node::parent);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Node node && node.id == id;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(id);
    }
  }

  /** The snapshots behind a branch, expired ones too, newest first. */
  List<Node> ancestry(TableMetadata metadata, String branch) {
    SnapshotRef ref = metadata.refs().getOrDefault(branch, metadata.ref("main"));
    return ref == null ? List.of() : nodes.get(ref.snapshotId()).ancestry().toList();
  }

  List<Node> commits(TableMetadata metadata, Claim claim) {
    return ancestry(metadata, claim.branch()).stream()
        .filter(n -> claim.equals(n.claim()))
        .toList();
  }

  /** Those that the sink can know by a summary or a receipt. */
  List<Node> markedCommits(TableMetadata metadata, Claim claim) {
    return commits(metadata, claim).stream().filter(node -> !unmarked.contains(node.id())).toList();
  }

  void disturb(Claim claim, int spareFrom) {
    floor = disturbed.isEmpty() ? spareFrom : Math.min(floor, spareFrom);
    disturbed.add(claim);
  }
}
