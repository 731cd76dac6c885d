package io.lineagesink.internal.operator;

import io.lineagesink.api.LineageCommit;
import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.internal.protocol.Lineage;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;
import javax.annotation.Nullable;

/** A landed commit as the user's listener sees it. */
final class LandedCommit implements LineageCommit {
  private final Lineage lineage;
  private final Announcement commit;

  LandedCommit(Lineage lineage, Announcement commit) {
    this.lineage = lineage;
    this.commit = commit;
  }

  @Override
  public String id() {
    return String.join("/", lineageId(), escape(table()), escape(branch()), stamp());
  }

  @Override
  public String lineageId() {
    return lineage.id();
  }

  @Override
  public String table() {
    return commit.target().table();
  }

  @Override
  public String branch() {
    return commit.target().branch();
  }

  @Override
  public String stamp() {
    return commit.stamp().toString();
  }

  @Override
  public OptionalLong snapshotId() {
    return optional(commit.snapshotId());
  }

  @Override
  public OptionalLong watermark() {
    return optional(commit.watermark());
  }

  @Override
  public long rowCount() {
    return commit.rowCount();
  }

  @Override
  public boolean recovered() {
    return commit.recovered();
  }

  @Override
  public String toString() {
    return id();
  }

  private static String escape(String name) {
    return URLEncoder.encode(name, StandardCharsets.UTF_8);
  }

  private static OptionalLong optional(@Nullable Long value) {
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }
}
