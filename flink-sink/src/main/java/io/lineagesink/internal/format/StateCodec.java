package io.lineagesink.internal.format;

import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Findings;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Position;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Text;
import io.lineagesink.internal.protocol.UnreadableException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** The ledger in a checkpoint: a magic number, the format version, the body, and a CRC-32. */
public final class StateCodec {
  private static final int MAGIC = 0x4C4E4753; // "LNGS"
  private static final int DEFLATED_MAGIC = 0x4C4E475A; // "LNGZ"

  /**
   * A body of this size is deflated. Flink restores operator state with one read per byte, and the
   * paths and statistics of many files repeat each other.
   */
  static final int DEFLATE_FROM = 16 << 10;

  private static final int VERSION = 2;
  private static final int HEADER = 2 * Integer.BYTES;

  /** The index is the stored code: only append. */
  static final List<Findings.Presence> PRESENCES =
      List.of(Findings.Presence.PRESENT, Findings.Presence.MISSING, Findings.Presence.UNREADABLE);

  private StateCodec() {}

  public static byte[] encode(Ledger ledger) {
    ByteWriter out = new ByteWriter();
    out.writeString(ledger.lineage().id());
    out.writeString(ledger.lineage().operatorId());
    out.writeInt(ledger.epoch());
    out.writeOptional(ledger.watermark(), out::writeLong);
    out.writeList(ledger.targets(), state -> write(state, out));
    out.writeList(ledger.unannounced(), announcement -> write(announcement, out));
    byte[] plain = out.toByteArray();
    boolean deflated = plain.length >= DEFLATE_FROM;
    byte[] body = deflated ? deflate(plain) : plain;
    ByteBuffer framed = ByteBuffer.allocate(HEADER + body.length + Integer.BYTES);
    framed.putInt(deflated ? DEFLATED_MAGIC : MAGIC).putInt(VERSION).put(body);
    return framed.putInt(checksum(framed.array())).array();
  }

  private static void write(TargetState state, ByteWriter out) {
    out.writeString(state.target().table());
    out.writeString(state.target().branch());
    out.writeString(state.tableUuid());
    out.writeInt(state.confirmedEpoch());
    out.writeOptional(state.settled(), stamp -> write(stamp, out));
    out.writeList(
        state.pending(),
        committable -> {
          out.writeInt(committable.epoch());
          write(committable.stamp(), out);
          out.writeOptional(committable.predecessor(), stamp -> write(stamp, out));
          out.writeLong(committable.checkpointId());
          out.writeOptional(committable.watermark(), out::writeLong);
          out.writeFlag(committable.mode() == Committable.Mode.OVERWRITE);
          out.writeList(committable.files(), file -> FileCodec.write(file, out));
          out.writeOptional(committable.after(), after -> write(after, out));
        });
    out.writeInt(state.epoch());
    out.writeByte(PRESENCES.indexOf(state.findings().presence()));
    out.writeOptional(state.findings().tip(), tip -> write(tip, out));
    out.writeOptional(state.findings().lostSnapshotId(), out::writeLong);
  }

  private static void write(Position position, ByteWriter out) {
    out.writeLong(position.snapshotId());
    out.writeLong(position.sequenceNumber());
  }

  private static void write(Announcement announcement, ByteWriter out) {
    out.writeString(announcement.target().table());
    out.writeString(announcement.target().branch());
    write(announcement.stamp(), out);
    out.writeOptional(announcement.snapshotId(), out::writeLong);
    out.writeOptional(announcement.watermark(), out::writeLong);
    out.writeLong(announcement.rowCount());
  }

  private static void write(Stamp stamp, ByteWriter out) {
    out.writeString(stamp.run());
    out.writeLong(stamp.sequence());
  }

  /**
   * Reads a ledger of any released format version.
   *
   * @throws UnreadableException if the bytes are damaged, or from a newer release
   */
  public static Ledger decode(byte[] bytes) {
    ByteBuffer framed = ByteBuffer.wrap(bytes);
    int end = bytes.length - Integer.BYTES;
    int magic = end < HEADER ? 0 : framed.getInt();
    if (magic != MAGIC && magic != DEFLATED_MAGIC) {
      throw damaged("it does not start like this sink's state");
    }
    // Every version has the same frame, so damage is never mistaken for a newer release.
    if (framed.getInt(end) != checksum(bytes)) {
      throw damaged("its checksum does not match");
    }
    int version = framed.getInt();
    if (version < 1 || version > VERSION) {
      throw new UnreadableException(
          "it has format version %d, and this release reads up to version %d: use a newer lineage-sink"
              .formatted(version, VERSION));
    }
    try {
      ByteBuffer body = magic == MAGIC ? framed.limit(end) : inflate(bytes, end);
      return new LedgerReader(new ByteReader(body), version).read();
    } catch (IllegalArgumentException | IOException e) {
      throw damaged(Text.excerpt(String.valueOf(e.getMessage())));
    }
  }

  private static byte[] deflate(byte[] plain) {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    ByteArrayOutputStream deflated = new ByteArrayOutputStream();
    try (DeflaterOutputStream out = new DeflaterOutputStream(deflated, deflater, DEFLATE_FROM)) {
      out.write(plain);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      deflater.end();
    }
    return deflated.toByteArray();
  }

  private static ByteBuffer inflate(byte[] framed, int end) throws IOException {
    try (InflaterInputStream in =
        new InflaterInputStream(new ByteArrayInputStream(framed, HEADER, end - HEADER))) {
      return ByteBuffer.wrap(in.readAllBytes());
    }
  }

  /** Of all but the last four bytes. */
  private static int checksum(byte[] framed) {
    CRC32 crc = new CRC32();
    crc.update(framed, 0, framed.length - Integer.BYTES);
    return (int) crc.getValue();
  }

  private static UnreadableException damaged(String why) {
    return new UnreadableException(
        "it is damaged (" + why + "). Restore from another checkpoint or savepoint");
  }
}
