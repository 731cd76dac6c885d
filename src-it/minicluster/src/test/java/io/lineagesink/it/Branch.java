package io.lineagesink.it;

import org.apache.iceberg.SnapshotRef;

/** A branch of a table. */
record Branch(String table, String name) {
  static Branch main(String table) {
    return new Branch(table, SnapshotRef.MAIN_BRANCH);
  }

  /** As the sink's messages write it. */
  @Override
  public String toString() {
    return table + " (" + name + ")";
  }
}
