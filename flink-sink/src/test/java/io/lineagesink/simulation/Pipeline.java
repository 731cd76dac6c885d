package io.lineagesink.simulation;

import java.util.ArrayList;
import java.util.List;

/**
 * One sink with its replayable input, and every job that ever ran it. Rows are numbered from 0, and
 * each belongs to one route.
 */
final class Pipeline {
  final int number;
  final List<Route> routes;
  final Style style;
  final boolean singleTable;
  final boolean alwaysAccepts;
  final List<Job> jobs = new ArrayList<>();

  /** Every completed checkpoint and savepoint of any of its jobs. */
  final List<Job.Checkpoint> retained = new ArrayList<>();

  record Route(String table, String branch) {}

  enum Style {
    APPEND,
    UPSERT,
    OVERWRITE
  }

  Pipeline(
      int number, List<Route> routes, Style style, boolean singleTable, boolean alwaysAccepts) {
    this.number = number;
    this.routes = routes;
    this.style = style;
    this.singleTable = singleTable;
    this.alwaysAccepts = alwaysAccepts;
  }

  /** In runs of two, so that a checkpoint often leaves some routes without rows. */
  Route routeOf(int row) {
    return routes.get(row / 2 % routes.size());
  }

  @Override
  public String toString() {
    return "pipeline " + number;
  }
}
