package io.lineagesink.internal.commit;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.PendingFile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableMetadata;

/**
 * Why a committable can never be made.
 *
 * @param paths the files that are the cause
 */
record Obstacle(Committable committable, String why, List<String> paths) {

  /** The first obstacle to committing on this metadata, given the files known to be gone. */
  static Optional<Obstacle> find(
      Committable committable, TableMetadata metadata, Set<String> missing) {
    int version = metadata.formatVersion();
    boolean overwrite = committable.mode() == Committable.Mode.OVERWRITE;
    return among(committable, "has files that no longer exist", f -> missing.contains(f.path()))
        .or(
            () ->
                among(
                    committable,
                    "has files of a partition spec that the table no longer has",
                    file -> metadata.spec(file.specId()) == null))
        .or(
            () ->
                among(
                    committable,
                    "has delete files that a table of format v" + version + " cannot hold",
                    file -> !fitsFormat(file, version)))
        .or(
            () ->
                among(
                    committable,
                    "overwrites, and so cannot hold several partition specs",
                    file -> overwrite && file.specId() != committable.files().get(0).specId()));
  }

  private static boolean fitsFormat(PendingFile file, int version) {
    if (file.content() == FileContent.POSITION_DELETES) {
      return file.format() == FileFormat.PUFFIN ? version >= 3 : version == 2;
    }
    return file.isData() || version >= 2;
  }

  private static Optional<Obstacle> among(
      Committable committable, String why, Predicate<PendingFile> cause) {
    List<String> paths =
        committable.files().stream().filter(cause).map(PendingFile::path).distinct().toList();
    return paths.isEmpty() ? Optional.empty() : Optional.of(new Obstacle(committable, why, paths));
  }
}
