package io.lineagesink.internal.format;

import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.internal.protocol.Committable;
import io.lineagesink.internal.protocol.Findings;
import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.Lineage;
import io.lineagesink.internal.protocol.Position;
import io.lineagesink.internal.protocol.Stamp;
import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.TargetState;
import java.util.List;

/** Reads the body of the state. Version 2 adds fields at the end of each part of version 1. */
final class LedgerReader {
  private final ByteReader in;
  private final boolean version1;
  private final Lineage lineage;
  private final int epoch;

  LedgerReader(ByteReader in, int version) {
    this.in = in;
    this.version1 = version == 1;
    this.lineage = new Lineage(in.readString(), in.readString());
    this.epoch = in.readInt();
  }

  Ledger read() {
    Ledger ledger =
        new Ledger(
            lineage,
            epoch,
            in.readOptional(in::readLong),
            in.readList(this::targetState),
            version1 ? List.of() : in.readList(this::announcement));
    in.expectEnd();
    return ledger;
  }

  private TargetState targetState() {
    Target target = target();
    String tableUuid = in.readString();
    int confirmedEpoch = in.readInt();
    Stamp settled = in.readOptional(this::stamp);
    List<Committable> pending = in.readList(() -> committable(target));
    // In version 1, a takeover opened every target.
    return new TargetState(
        target,
        tableUuid,
        version1 ? epoch : in.readInt(),
        confirmedEpoch,
        settled,
        pending,
        version1 ? Findings.NONE : findings());
  }

  private Committable committable(Target target) {
    return new Committable(
        lineage,
        target,
        in.readInt(),
        stamp(),
        in.readOptional(this::stamp),
        in.readLong(),
        in.readOptional(in::readLong),
        in.readFlag() ? Committable.Mode.OVERWRITE : Committable.Mode.ADD,
        in.readList(() -> FileCodec.read(in)),
        version1 ? null : in.readOptional(this::position));
  }

  private Findings findings() {
    int presence = in.readByte();
    if (presence >= StateCodec.PRESENCES.size()) {
      throw new IllegalArgumentException("a table has the presence " + presence);
    }
    return new Findings(
        StateCodec.PRESENCES.get(presence),
        in.readOptional(this::position),
        in.readOptional(in::readLong));
  }

  /** Whoever made the commit, to the attempt that reads this it was an earlier one. */
  private Announcement announcement() {
    return new Announcement(
        target(),
        stamp(),
        in.readOptional(in::readLong),
        in.readOptional(in::readLong),
        in.readLong(),
        true);
  }

  private Target target() {
    return new Target(in.readString(), in.readString());
  }

  private Stamp stamp() {
    return new Stamp(in.readString(), in.readLong());
  }

  private Position position() {
    return new Position(in.readLong(), null, in.readLong());
  }
}
