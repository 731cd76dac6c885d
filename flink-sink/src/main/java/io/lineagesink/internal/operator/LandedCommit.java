package io.lineagesink.internal.operator;

import io.lineagesink.api.LineageCommit;
import io.lineagesink.internal.commit.Landed;
import io.lineagesink.internal.protocol.Committable;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;
import javax.annotation.Nullable;

/** A landed commit as the user's listener sees it. */
final class LandedCommit implements LineageCommit {
  private final Landed landed;
  private final Committable committable;

  LandedCommit(Landed landed) {
    this.landed = landed;
    this.committable = landed.committable();
  }

  @Override
  public String id() {
    return String.join("/", lineageId(), escape(table()), escape(branch()), stamp());
  }

  @Override
  public String lineageId() {
    return committable.lineage().id();
  }

  @Override
  public String table() {
    return committable.target().table();
  }

  @Override
  public String branch() {
    return committable.target().branch();
  }

  @Override
  public String stamp() {
    return committable.stamp().toString();
  }

  @Override
  public OptionalLong snapshotId() {
    return optional(landed.snapshotId());
  }

  @Override
  public OptionalLong watermark() {
    return optional(committable.watermark());
  }

  @Override
  public long rowCount() {
    return committable.rowCount();
  }

  @Override
  public boolean recovered() {
    return landed.how() == Landed.How.FOUND;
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
