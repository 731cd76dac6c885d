package io.lineagesink.cli.internal.change;

import io.lineagesink.cli.internal.audit.Finding;
import io.lineagesink.cli.internal.audit.Inspection;
import io.lineagesink.cli.internal.audit.Listing;
import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.output.Words;
import io.lineagesink.cli.internal.writers.Snapshots;
import io.lineagesink.internal.protocol.Ancestry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Decides whether removing the surplus listings gives the table that there would be had they never
 * been committed. It does unless something has acted on the doubled state since.
 */
final class Proof {
  private static final String BY_KEY =
      "; set the branch back to before the repeat, or remove the duplicates by key";

  private final Branch branch;
  private final Inspection inspection;
  private final List<Finding> findings;
  private final Workers workers;

  Proof(Branch branch, Inspection inspection, List<Finding> findings, Workers workers) {
    this.branch = branch;
    this.inspection = inspection;
    this.findings = findings;
    this.workers = workers;
  }

  /** Why the result cannot be proven right, or null if it can. */
  @Nullable
  String obstacle() {
    return Stream.<Supplier<Optional<String>>>of(
            this::unreadable, this::compacted, this::differing, this::deletes)
        .map(Supplier::get)
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(Function.identity())
        .orElse(null);
  }

  private Optional<String> unreadable() {
    for (Inspection.Damage damage : inspection.damage()) {
      for (long id : damage.snapshots()) {
        if (Objects.equals(id, branch.tip())) {
          return Optional.of("the current snapshot cannot be read: " + damage.reason());
        } else if (!findings.isEmpty()
            && Snapshots.removesDataFiles(branch.metadata().snapshot(id))) {
          return Optional.of(
              "snapshot %s removed files, and nothing shows which: %s"
                  .formatted(id, damage.reason()));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> compacted() {
    for (Finding finding : findings) {
      String files = Words.count(finding.files(), "file");
      if (finding.kind() == Finding.Kind.LISTED_AFTER_REMOVAL) {
        return Optional.of(
            ("snapshot %s removed %s that the branch still lists, so compaction may have copied"
                        + " the rows, and snapshot expiry may delete what is listed")
                    .formatted(finding.snapshots().get(0), files)
                + BY_KEY);
      } else if (finding.kind() == Finding.Kind.COMPACTED_TWICE) {
        return Optional.of(
            "compaction in snapshot %s read %s twice, so the surplus rows may be in its new files"
                    .formatted(Words.some(finding.snapshots()), files)
                + BY_KEY);
      }
    }
    return Optional.empty();
  }

  private Optional<String> differing() {
    return inspection.repeats().stream()
        .filter(
            repeat ->
                repeat.live().stream()
                        .map(it -> List.<Object>of(it.content(), it.rows(), it.bytes()))
                        .distinct()
                        .count()
                    > 1)
        .findFirst()
        .map(
            repeat ->
                "the listings of %s differ in their rows or size, so the file was overwritten"
                    .formatted(repeat.file().path()));
  }

  private Optional<String> deletes() {
    List<ManifestFile> manifests =
        inspection.manifests().stream()
            .filter(it -> it.content() == ManifestContent.DELETES)
            .toList();
    if (findings.isEmpty() || manifests.isEmpty()) {
      return Optional.empty();
    }
    // For each data file that is listed twice: from which sequence number on.
    TreeMap<String, Long> doubledSince = new TreeMap<>();
    Map<Long, List<Listing>> repeatedCommits = new TreeMap<>();
    for (Inspection.Repeat repeat : inspection.repeats()) {
      for (Listing listing : repeat.surplus()) {
        if (listing.isData()) {
          doubledSince.putIfAbsent(repeat.file().path(), listing.sequence());
        }
        // With the sequence number of the first listing, deletes treat both alike.
        if (listing.sequence() != repeat.entries().get(0).sequence()) {
          repeatedCommits.computeIfAbsent(listing.sequence(), k -> new ArrayList<>()).add(listing);
        }
      }
    }
    Set<Long> fromFlink =
        branch.snapshots().stream()
            .filter(Snapshots::isFromFlink)
            .map(Snapshot::sequenceNumber)
            .collect(Collectors.toSet());
    long firstDoubled = doubledSince.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
    Set<Long> withDeletes = ConcurrentHashMap.newKeySet();
    Set<String> changed = new java.util.concurrent.ConcurrentSkipListSet<>();
    workers.forEach(
        "Reading delete manifests",
        manifests,
        manifest -> {
          try (ManifestReader<DeleteFile> files =
              ManifestFiles.readDeleteManifest(
                  manifest, branch.io(), branch.metadata().specsById())) {
            for (DeleteFile file : files) {
              long sequence = file.dataSequenceNumber();
              withDeletes.add(sequence);
              // A rewritten delete file keeps its newest part's number, and may hold an update's
              // too.
              boolean flinks =
                  fromFlink.contains(sequence)
                      && Objects.equals(file.fileSequenceNumber(), sequence);
              if (sequence > firstDoubled && !flinks && mayHitDoubledRows(file, doubledSince)) {
                changed.add(file.location());
              }
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    for (Map.Entry<Long, List<Listing>> commit : repeatedCommits.entrySet()) {
      Optional<String> obstacle =
          withDeletes.contains(commit.getKey())
              ? repeatWithDeletes(commit.getValue())
              : Optional.empty();
      if (obstacle.isPresent()) {
        return obstacle;
      }
    }
    return changed.stream()
        .findFirst()
        .map(
            path ->
                ("the delete file %s may be from an update that read the doubled rows, and wrote"
                            + " them twice")
                        .formatted(path)
                    + BY_KEY);
  }

  private static boolean mayHitDoubledRows(DeleteFile file, Map<String, Long> doubledSince) {
    if (file.content() != FileContent.POSITION_DELETES) {
      return false;
    }
    String target = ContentFileUtil.referencedDataFileLocation(file);
    return target == null
        || file.dataSequenceNumber() > doubledSince.getOrDefault(target, Long.MAX_VALUE);
  }

  /** The surplus listings of one commit, which also holds delete files. */
  private Optional<String> repeatWithDeletes(List<Listing> surplus) {
    long id = surplus.get(0).snapshotId();
    Snapshot repeat = branch.metadata().snapshot(id);
    if (repeat == null || !Ancestry.ids(branch.metadata(), branch.tip()).contains(id)) {
      return Optional.of(
          ("snapshot %s repeated files together with delete files and has expired, so nothing"
                  + " shows what has read the rows since; remove the duplicates by key")
              .formatted(id));
    }
    // Its deletes hide the rows of the first listings, and its data files bring them back: taking
    // away one without the other loses rows, or doubles them.
    if (Snapshots.addedFiles(repeat) != surplus.size()) {
      return Optional.of(
          "snapshot %s has delete files, and only %s of its %s are surplus"
                  .formatted(id, surplus.size(), Words.count(Snapshots.addedFiles(repeat), "file"))
              + BY_KEY);
    }
    if (surplus.stream().noneMatch(it -> it.content() == FileContent.EQUALITY_DELETES)) {
      return Optional.empty();
    }
    return branch.snapshots().stream()
        .filter(later -> later.sequenceNumber() > repeat.sequenceNumber() && readsRows(later))
        .findFirst()
        .map(
            later ->
                ("snapshot %s repeated equality deletes, which hid newer rows when snapshot %s"
                        + " rewrote or deleted rows; set the branch back to before the latter, or"
                        + " write the affected keys again")
                    .formatted(id, later.snapshotId()));
  }

  private static boolean readsRows(Snapshot snapshot) {
    if (DataOperations.APPEND.equals(snapshot.operation()) || Snapshots.isRepair(snapshot)) {
      return false;
    }
    return DataOperations.REPLACE.equals(snapshot.operation())
        ? Snapshots.removesDataFiles(snapshot)
        : !Snapshots.isFromFlink(snapshot);
  }
}
