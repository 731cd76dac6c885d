package io.lineagesink.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** What other people's tools do to the summaries, properties and history of a table in memory. */
public record OtherTools(MemoryCatalog catalog, String table) {

  public Table load() {
    return catalog.load(table, MemoryCatalog.Network.SOUND);
  }

  public Snapshot tip(String branch) {
    return catalog.get(table).snapshot(catalog.get(table).ref(branch).snapshotId());
  }

  /** The entries that a Flink sink has put into the snapshot's summary. */
  public static Map<String, String> customKeys(Snapshot snapshot) {
    Map<String, String> custom = new HashMap<>(snapshot.summary());
    custom.keySet().removeIf(key -> !key.startsWith("lineage.") && !key.startsWith("flink."));
    return custom;
  }

  /** Rewrites the files into one with as many rows, and puts the entries into its summary. */
  public Snapshot compact(String branch, List<DataFile> files, Map<String, String> summary) {
    String path = "memory:/compacted/" + catalog.newSnapshotId();
    catalog.storage().touch(path);
    RewriteFiles rewrite = load().newRewrite();
    files.forEach(rewrite::deleteFile);
    summary.forEach(rewrite::set);
    rewrite
        .addFile(
            DataFiles.builder(catalog.get(table).spec())
                .withPath(path)
                .withFormat(FileFormat.PARQUET)
                .withPartitionPath("part=-1")
                .withRecordCount(files.stream().mapToLong(DataFile::recordCount).sum())
                .withFileSizeInBytes(1)
                .build())
        .validateFromSnapshot(tip(branch).snapshotId())
        .toBranch(branch)
        .commit();
    return tip(branch);
  }

  /** The data files that are live in the snapshot. */
  public List<DataFile> files(Snapshot snapshot) {
    List<DataFile> files = new ArrayList<>();
    try (var tasks = load().newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
      tasks.forEach(task -> files.add(task.file()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  public void setMain(long snapshotId) {
    catalog.edit(table, builder -> builder.setBranchSnapshot(snapshotId, "main"));
  }

  public Snapshot cherryPick(long snapshotId) {
    load().manageSnapshots().cherrypick(snapshotId).commit();
    return tip("main");
  }

  public void expireOnly(long snapshotId) {
    catalog.edit(table, builder -> builder.removeSnapshots(List.of(snapshotId)));
  }

  /** Expires every snapshot but the newest of each branch. */
  public void expire() {
    TableMetadata metadata = catalog.get(table);
    Set<Long> ids = new HashSet<>();
    metadata.snapshots().forEach(snapshot -> ids.add(snapshot.snapshotId()));
    metadata.refs().values().forEach(ref -> ids.remove(ref.snapshotId()));
    catalog.edit(table, builder -> builder.removeSnapshots(ids));
  }

  /** Takes the entries that match out of one snapshot's summary. */
  public void strip(long snapshotId, String keyPattern) {
    String snapshot = SnapshotParser.toJson(catalog.get(table).snapshot(snapshotId), false);
    editJson(
        json ->
            json.replace(
                snapshot, snapshot.replaceAll(",\"(" + keyPattern + ")\":\"[^\"]*\"", "")));
  }

  public void editJson(UnaryOperator<String> change) {
    String json = TableMetadataParser.toJson(catalog.get(table));
    String changed = change.apply(json);
    if (changed.equals(json)) {
      throw new AssertionError("The edit has changed nothing");
    }
    catalog.put(table, TableMetadataParser.fromJson(changed));
  }

  /** Writes back properties that were read earlier, and so undoes what was set since. */
  public void resetProperties(Map<String, String> earlier) {
    catalog.put(table, catalog.get(table).replaceProperties(earlier));
  }
}
