package io.lineagesink.internal.write;

import org.apache.flink.table.data.GenericRowData;

/** A packed record: what it does, and its partition, key and row. One instance is reused. */
final class Change {
  /** Adds a row, in place of one that the key got since the last checkpoint. */
  static final byte INSERT = 0;

  /** Adds a row, in place of all of the key's. */
  static final byte UPSERT = 1;

  static final byte DELETE = 2;

  final Slice partition = new Slice();
  final Slice key = new Slice();
  final Slice row = new Slice();
  byte action;

  static void pack(byte action, Shape shape, GenericRowData converted, Bytes out) {
    out.putByte(action);
    int begin = out.begin();
    shape.partitioning.pack(converted, out);
    out.end(begin);
    if (shape.keyed()) {
      begin = out.begin();
      shape.packKey(converted, out);
      out.end(begin);
    }
    begin = out.begin();
    shape.codec.packFields(converted, out);
    out.end(begin);
  }

  void read(Cursor in, boolean keyed) {
    action = in.getByte();
    in.getSection(partition);
    if (keyed) {
      in.getSection(key);
    }
    in.getSection(row);
  }
}
