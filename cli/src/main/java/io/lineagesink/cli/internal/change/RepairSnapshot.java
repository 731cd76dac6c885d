package io.lineagesink.cli.internal.change;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lineagesink.cli.internal.audit.Listing;
import io.lineagesink.cli.internal.audit.Manifests;
import io.lineagesink.cli.internal.audit.Workers;
import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.cli.internal.writers.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.JsonUtil;

/**
 * Writes the snapshot of a repair.
 *
 * <p>None of Iceberg's operations will do. They remove a path, not one listing of it, and leave an
 * entry that records the removal; incremental cleanup deletes the file of every such entry when its
 * snapshot expires, without looking whether the file is still listed. So the surplus listings are
 * simply left out of new manifests. Those that stay keep their snapshot, sequence numbers and row
 * IDs, and none is marked as added, which would let the cleanup of a rolled-back repair delete it.
 */
final class RepairSnapshot {
  private static final Map<String, String> TOTALS =
      Map.of(
          SnapshotSummary.TOTAL_RECORDS_PROP, SnapshotSummary.DELETED_RECORDS_PROP,
          SnapshotSummary.TOTAL_FILE_SIZE_PROP, SnapshotSummary.REMOVED_FILE_SIZE_PROP,
          SnapshotSummary.TOTAL_DATA_FILES_PROP, SnapshotSummary.DELETED_FILES_PROP,
          SnapshotSummary.TOTAL_DELETE_FILES_PROP, SnapshotSummary.REMOVED_DELETE_FILES_PROP,
          SnapshotSummary.TOTAL_POS_DELETES_PROP, SnapshotSummary.REMOVED_POS_DELETES_PROP,
          SnapshotSummary.TOTAL_EQ_DELETES_PROP, SnapshotSummary.REMOVED_EQ_DELETES_PROP);

  private final long snapshotId;
  private final Workers workers;
  // A later attempt reuses what an earlier one wrote.
  private final Map<Cut, Rewritten> written = new ConcurrentHashMap<>();

  private record Cut(String manifest, int formatVersion, Set<Integer> positions) {}

  /** The manifest is null if no listing is left. */
  private record Rewritten(@Nullable ManifestFile manifest, SnapshotSummary.Builder removed) {}

  RepairSnapshot(long snapshotId, Workers workers) {
    this.snapshotId = snapshotId;
    this.workers = workers;
  }

  /** A child of the branch's current snapshot, which has these manifests. */
  Snapshot without(List<Listing> surplus, List<ManifestFile> manifests, Branch branch) {
    Map<Integer, Set<Integer>> positions =
        surplus.stream()
            .collect(
                Collectors.groupingBy(
                    Listing::manifest, Collectors.mapping(Listing::position, Collectors.toSet())));
    Map<Integer, Rewritten> rewritten = new ConcurrentHashMap<>();
    workers.forEach(
        "Writing manifests",
        positions.entrySet(),
        it -> {
          ManifestFile manifest = manifests.get(it.getKey());
          Cut cut = new Cut(manifest.path(), branch.metadata().formatVersion(), it.getValue());
          Rewritten result = written.get(cut);
          if (result == null) {
            result = rewrite(manifest, it.getValue(), branch);
            written.put(cut, result);
          }
          rewritten.put(it.getKey(), result);
        });
    List<ManifestFile> kept = new ArrayList<>();
    SnapshotSummary.Builder summary = SnapshotSummary.builder();
    for (int i = 0; i < manifests.size(); i++) {
      Rewritten result = rewritten.get(i);
      if (result == null) {
        kept.add(manifests.get(i));
      } else {
        summary.merge(result.removed());
        Optional.ofNullable(result.manifest()).ifPresent(kept::add);
      }
    }
    summary.set(Snapshots.REPAIRED_LISTINGS, Integer.toString(surplus.size()));
    return asDelete(ManifestList.write(branch, snapshotId, kept), summary.build(), branch);
  }

  private Rewritten rewrite(ManifestFile manifest, Set<Integer> positions, Branch branch) {
    TableMetadata table = branch.metadata();
    FileIO io = branch.io();
    int version = table.formatVersion();
    PartitionSpec spec = table.spec(manifest.partitionSpecId());
    Supplier<OutputFile> out =
        () ->
            io.newOutputFile(
                branch.operations().metadataFileLocation(UUID.randomUUID() + "-m0.avro"));
    List<Listing> live = new ArrayList<>();
    Manifests.read(
        manifest,
        -1,
        io,
        (file, listing) -> {
          if (listing.live()) {
            live.add(listing);
          }
        });
    try {
      return manifest.content() == ManifestContent.DATA
          ? copy(
              ManifestFiles.read(manifest, io, table.specsById()),
              live,
              positions,
              () -> ManifestFiles.write(version, spec, out.get(), snapshotId))
          : copy(
              ManifestFiles.readDeleteManifest(manifest, io, table.specsById()),
              live,
              positions,
              () -> ManifestFiles.writeDeleteManifest(version, spec, out.get(), snapshotId));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <F extends ContentFile<F>> Rewritten copy(
      ManifestReader<F> reader,
      List<Listing> live,
      Set<Integer> surplus,
      Supplier<ManifestWriter<F>> newWriter)
      throws IOException {
    SnapshotSummary.Builder removed = SnapshotSummary.builder();
    ManifestWriter<F> writer = live.size() > surplus.size() ? newWriter.get() : null;
    int read = 0;
    try (reader;
        writer) {
      for (F file : reader) {
        Listing listing = live.get(read++);
        if (file.pos() != listing.position()) {
          throw new IllegalStateException("Two reads of " + reader.file().location() + " differ");
        } else if (surplus.contains(listing.position())) {
          removed.deletedFile(reader.spec(), file);
        } else {
          requireNonNull(writer)
              .existing(
                  file, listing.snapshotId(), file.dataSequenceNumber(), file.fileSequenceNumber());
        }
      }
    }
    if (read != live.size()) {
      throw new IllegalStateException("Two reads of " + reader.file().location() + " differ");
    }
    return new Rewritten(writer == null ? null : writer.toManifestFile(), removed);
  }

  /** Rows go, so it is a delete: after a "replace", readers may assume that none has changed. */
  private static Snapshot asDelete(Snapshot draft, Map<String, String> changes, Branch branch) {
    ObjectNode json = JsonUtil.parse(SnapshotParser.toJson(draft), node -> (ObjectNode) node);
    ObjectNode summary = json.putObject("summary").put("operation", DataOperations.DELETE);
    changes.forEach(summary::put);
    Snapshot parent = branch.metadata().snapshot(draft.parentId());
    TOTALS.forEach(
        (total, removed) -> {
          Long before = Snapshots.number(parent, total);
          long after =
              before == null ? -1 : before - Long.parseLong(changes.getOrDefault(removed, "0"));
          if (after >= 0) {
            summary.put(total, Long.toString(after));
          }
        });
    json.put("schema-id", branch.metadata().currentSchemaId());
    return SnapshotParser.fromJson(json.toString());
  }
}
