package io.lineagesink.testkit;

import java.util.List;
import java.util.Map;

/** What every kind of sink is built from. */
record SinkSettings(
    Warehouse warehouse,
    List<Target> targets,
    boolean upsert,
    int parallelism,
    Map<String, String> options) {

  record Target(String table, String branch) {
    String uid() {
      return table + "-" + branch;
    }
  }

  List<String> keys() {
    return upsert ? List.of("id") : List.of();
  }
}
