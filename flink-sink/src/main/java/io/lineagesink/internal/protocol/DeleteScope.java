package io.lineagesink.internal.protocol;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.TableMetadata;

/**
 * Where a commit's equality deletes must be listed. One applies only within its own partition spec,
 * unless that is unpartitioned, and a compaction may move rows into the default spec at any time.
 *
 * @param specsInUse the default spec, and those with data files in the branch or on their way to it
 */
public record DeleteScope(Set<Integer> specsInUse) {

  /** Whether the scope of these commits can depend on the branch's files. */
  static boolean matters(List<Committable> commits) {
    return commits.stream()
        .flatMap(commit -> commit.files().stream())
        .anyMatch(file -> file.content() == FileContent.EQUALITY_DELETES);
  }

  static DeleteScope of(TableMetadata metadata, Set<Integer> liveSpecs, List<Committable> pending) {
    Set<Integer> specs = new HashSet<>(liveSpecs);
    specs.add(metadata.defaultSpecId());
    pending.stream()
        .flatMap(commit -> commit.files().stream())
        .filter(PendingFile::isData)
        .forEach(file -> specs.add(file.specId()));
    return new DeleteScope(Set.copyOf(specs));
  }

  /** Whether the file would miss rows under its own spec, and so needs an unpartitioned one. */
  public boolean widens(PendingFile file, TableMetadata metadata) {
    return file.content() == FileContent.EQUALITY_DELETES
        && metadata.spec(file.specId()).isPartitioned()
        && specsInUse.stream().anyMatch(spec -> spec != file.specId());
  }

  /** Whether widening would also delete the same key from partitions where it rightly lives. */
  boolean overreaches(PendingFile file, TableMetadata metadata) {
    if (!widens(file, metadata)) {
      return false;
    }
    List<Integer> key = requireNonNull(requireNonNull(file.deletes()).equalityFieldIds());
    return metadata.spec(file.specId()).fields().stream()
        .anyMatch(field -> !field.transform().isVoid() && !key.contains(field.sourceId()));
  }
}
