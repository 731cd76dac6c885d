package io.lineagesink.internal.format;

import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import io.lineagesink.internal.protocol.Text;
import io.lineagesink.internal.protocol.UnreadableException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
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

  private static final int VERSION = 1;
  private static final int HEADER = 2 * Integer.BYTES;

  private StateCodec() {}

  public static byte[] encode(Ledger ledger) {
    ByteWriter out = new ByteWriter();
    out.writeString(ledger.lineage().id());
    out.writeString(ledger.lineage().operatorId());
    out.writeInt(ledger.epoch());
    out.writeOptional(ledger.watermark(), out::writeLong);
    out.writeList(ledger.targets(), state -> write(state, out));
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
        });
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
    if (version != VERSION) {
      throw new UnreadableException(
          "it has format version %d, and this release reads version %d: use a newer lineage-sink"
              .formatted(version, VERSION));
    }
    try {
      return readVersion1(new ByteReader(magic == MAGIC ? framed.limit(end) : inflate(bytes, end)));
    } catch (IllegalArgumentException | IOException e) {
      throw damaged(Text.excerpt(String.valueOf(e.getMessage())));
    }
  }

  private static Ledger readVersion1(ByteReader in) {
    Lineage lineage = new Lineage(in.readString(), in.readString());
    Ledger ledger = new Ledger(lineage, in.readInt(), in.readOptional(in::readLong));
    for (int left = in.readCount(); left > 0; left--) {
      Target target = new Target(in.readString(), in.readString());
      if (ledger.get(target) != null) {
        throw new IllegalArgumentException(target + " is listed twice");
      }
      ledger.put(
          new TargetState(
              target,
              in.readString(),
              in.readInt(),
              in.readOptional(() -> readStamp(in)),
              in.readList(() -> readCommittable(in, lineage, target))));
    }
    in.expectEnd();
    return ledger;
  }

  private static Committable readCommittable(ByteReader in, Lineage lineage, Target target) {
    return new Committable(
        lineage,
        target,
        in.readInt(),
        readStamp(in),
        in.readOptional(() -> readStamp(in)),
        in.readLong(),
        in.readOptional(in::readLong),
        in.readFlag() ? Committable.Mode.OVERWRITE : Committable.Mode.ADD,
        in.readList(() -> FileCodec.read(in)));
  }

  private static Stamp readStamp(ByteReader in) {
    return new Stamp(in.readString(), in.readLong());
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
