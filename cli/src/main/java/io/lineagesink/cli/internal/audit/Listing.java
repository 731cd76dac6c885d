package io.lineagesink.cli.internal.audit;

import org.apache.iceberg.FileContent;

/**
 * One entry of a manifest, without its path.
 *
 * @param manifest the index in the current snapshot's manifests, or -1 in an older snapshot's
 * @param position the index in the manifest
 * @param live false for the entry that records a file's removal
 * @param snapshotId the snapshot that added the file or, if the entry is not live, removed it
 * @param sequence the data sequence number, which decides what a delete file applies to
 */
public record Listing(
    int manifest,
    int position,
    boolean live,
    long snapshotId,
    long sequence,
    FileContent content,
    long rows,
    long bytes) {

  public boolean isData() {
    return content == FileContent.DATA;
  }
}
