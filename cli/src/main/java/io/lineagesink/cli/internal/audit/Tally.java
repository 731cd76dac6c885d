package io.lineagesink.cli.internal.audit;

import io.lineagesink.cli.internal.output.Words;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/** Counts the files of one finding, and keeps the first of their paths in order. */
final class Tally {
  private final TreeSet<String> paths = new TreeSet<>();
  private long files;
  private long rows;

  synchronized void add(String path, long fileRows) {
    files++;
    rows += fileRows;
    paths.add(path);
    if (paths.size() > Finding.MAX_PATHS) {
      paths.pollLast();
    }
  }

  synchronized boolean holds(String path) {
    return paths.contains(path);
  }

  synchronized Finding finding(Finding.Kind kind, String message, Collection<Long> snapshots) {
    return new Finding(kind, message, Words.ids(snapshots), files, rows, List.copyOf(paths));
  }
}
