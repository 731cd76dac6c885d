package io.lineagesink.cli.internal.audit;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.lineagesink.cli.internal.output.ToolException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;

/** Reads manifests and their lists, and tells a damaged file from storage that does not answer. */
public final class Manifests {
  private static final int STATUS_DELETED = 2;

  // Iceberg's public reader shows neither the snapshot of an entry nor the entries of removed
  // files. The field IDs are those of the table specification.
  private static final Schema ENTRY =
      new Schema(
          required(0, "status", Types.IntegerType.get()),
          optional(1, "snapshot_id", Types.LongType.get()),
          optional(3, "sequence_number", Types.LongType.get()),
          required(
              2,
              "data_file",
              Types.StructType.of(
                  DataFile.CONTENT,
                  DataFile.FILE_PATH,
                  DataFile.RECORD_COUNT,
                  DataFile.FILE_SIZE,
                  DataFile.CONTENT_OFFSET)));

  private Manifests() {}

  /** A snapshot's manifests. The snapshot itself would keep them in memory for as long as it is. */
  public static List<ManifestFile> of(Snapshot snapshot, FileIO io) {
    return List.copyOf(SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(io));
  }

  /** Visits every entry in order. The index is only passed on to the listings. */
  public static void read(
      ManifestFile manifest, int index, FileIO io, BiConsumer<FileId, Listing> visitor) {
    int position = 0;
    long live = 0;
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, io.newInputFile(manifest))
            .project(ENTRY)
            .reuseContainers()
            .build()) {
      for (StructLike entry : entries) {
        StructLike file = entry.get(3, StructLike.class);
        Listing listing =
            new Listing(
                index,
                position++,
                entry.get(0, Integer.class) != STATUS_DELETED,
                Objects.requireNonNullElseGet(entry.get(1, Long.class), manifest::snapshotId),
                Objects.requireNonNullElse(entry.get(2, Long.class), manifest.sequenceNumber()),
                FileContent.fromId(Objects.requireNonNullElse(file.get(0, Integer.class), 0)),
                file.get(2, Long.class),
                file.get(3, Long.class));
        live += listing.live() ? 1 : 0;
        long offset = Objects.requireNonNullElse(file.get(4, Long.class), 0L);
        visitor.accept(new FileId(file.get(1, CharSequence.class).toString(), offset), listing);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Avro takes the end of a truncated file for the end of its entries.
    if (manifest.addedFilesCount() != null
        && manifest.existingFilesCount() != null
        && live < (long) manifest.addedFilesCount() + manifest.existingFilesCount()) {
      throw new IllegalStateException("The manifest ends early: " + manifest.path());
    }
  }

  /**
   * Says why a file could not be read: "is missing" or "is damaged".
   *
   * @throws ToolException if the storage is at fault, which says nothing about the table
   */
  public static String diagnose(String path, FileIO io, RuntimeException failure) {
    if (failure instanceof ToolException) {
      throw failure;
    }
    if (!exists(path, io)) {
      return "is missing";
    }
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < 20; depth++, cause = cause.getCause()) {
      if (cause instanceof org.apache.hadoop.fs.ChecksumException) {
        return "is damaged";
      } else if (cause instanceof java.net.SocketException
          || cause instanceof java.io.InterruptedIOException) {
        throw new ToolException("Cannot read " + path, failure);
      }
    }
    try (InputStream in = io.newInputFile(path).newStream()) {
      in.transferTo(OutputStream.nullOutputStream());
      return "is damaged";
    } catch (IOException | RuntimeException e) {
      throw new ToolException("Cannot read " + path, e);
    }
  }

  static boolean exists(String path, FileIO io) {
    try {
      return io.newInputFile(path).exists();
    } catch (RuntimeException e) {
      throw new ToolException("Cannot look for " + path, e);
    }
  }
}
