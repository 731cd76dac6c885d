package io.lineagesink.simulation;

import io.lineagesink.testing.MemoryStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Reads which files a snapshot lists, from the manifests in storage. */
final class Contents {
  private static final Pattern DATA_FILE = Pattern.compile("memory:/data/\\d+-rows");
  private final MemoryStorage storage;
  private final Map<String, List<String>> byManifest = new HashMap<>();

  Contents(MemoryStorage storage) {
    this.storage = storage;
  }

  Set<String> metadataFiles(Snapshot snapshot) {
    Set<String> paths = new HashSet<>(Set.of(snapshot.manifestListLocation()));
    snapshot.allManifests(storage).forEach(manifest -> paths.add(manifest.path()));
    return paths;
  }

  List<ContentFile<?>> files(Snapshot snapshot, TableMetadata metadata) {
    return snapshot.allManifests(storage).stream()
        .flatMap(manifest -> read(manifest, metadata).stream())
        .toList();
  }

  List<String> paths(Snapshot snapshot, TableMetadata metadata) {
    return snapshot.allManifests(storage).stream()
        .flatMap(m -> byManifest.computeIfAbsent(m.path(), path -> paths(m, metadata)).stream())
        .toList();
  }

  /** Decoding Avro is most of the oracle's time, and a plain append shows its paths in clear. */
  private List<String> paths(ManifestFile manifest, TableMetadata metadata) {
    if (manifest.content() == ManifestContent.DATA
        && !manifest.hasExistingFiles()
        && !manifest.hasDeletedFiles()) {
      List<String> paths =
          DATA_FILE
              .matcher(storage.text(manifest.path()))
              .results()
              .map(MatchResult::group)
              .toList();
      if (paths.size() == manifest.addedFilesCount()) {
        return paths;
      }
    }
    return read(manifest, metadata).stream().map(ContentFile::location).toList();
  }

  private List<ContentFile<?>> read(ManifestFile manifest, TableMetadata metadata) {
    List<ContentFile<?>> files = new ArrayList<>();
    try (ManifestReader<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, storage, metadata.specsById())
            : ManifestFiles.readDeleteManifest(manifest, storage, metadata.specsById())) {
      reader.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }
}
