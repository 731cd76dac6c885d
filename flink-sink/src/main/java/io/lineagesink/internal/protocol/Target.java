package io.lineagesink.internal.protocol;

/** A table and one of its branches. */
public record Target(String table, String branch) implements Comparable<Target> {

  @Override
  public int compareTo(Target other) {
    int byTable = table.compareTo(other.table);
    return byTable != 0 ? byTable : branch.compareTo(other.branch);
  }

  @Override
  public String toString() {
    return Text.plain(table) + " (" + Text.plain(branch) + ")";
  }
}
