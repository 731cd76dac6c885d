package io.lineagesink.it.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** These uids are in users' savepoints. */
class UidsIT extends SqlFixture {
  private final StreamExecutionEnvironment env = new StreamExecutionEnvironment();
  private final StreamTableEnvironment sql = StreamTableEnvironment.create(env);

  @BeforeEach
  void declareTables() {
    run(sql, createCatalog(OURS), createRouter(OURS));
  }

  @Test
  void insertsAreNumberedWithinTheirJobAlone() {
    List<String> first = uids("lake.db.t", "router", "lake.db.t", "router", "lake.db.t");

    assertThat(first)
        .doesNotHaveDuplicates()
        .contains("lake.db.t", "lake.db.t#2", "lake.db.t#3", "--sink", "#2--sink");
    assertThat(uids("lake.db.t", "router", "lake.db.t", "router", "lake.db.t")).isEqualTo(first);
    assertThat(uids("lake.db.t")).contains("lake.db.t").isSubsetOf(first);
  }

  @Test
  void uidSuffixReplacesTheName() {
    run(sql, "ALTER TABLE lake.db.t SET ('uid-suffix'='orders')");
    run(sql, "ALTER TABLE router SET ('uid-suffix'='events')");

    assertThat(uids("lake.db.t", "lake.db.t", "router"))
        .contains("orders", "orders#2", "events--sink")
        .noneMatch(uid -> uid.contains("db.t"));
  }

  private List<String> uids(String... targets) {
    StreamStatementSet statements = sql.createStatementSet();
    for (int i = 0; i < targets.length; i++) {
      // Different hints keep Flink 2.1 from merging inserts into one sink.
      statements.addInsertSql(
          "INSERT INTO %s /*+ OPTIONS('n'='%d') */ VALUES (1, 'a')".formatted(targets[i], i));
    }
    statements.attachAsDataStream();
    return env.getStreamGraph().getStreamNodes().stream()
        .map(StreamNode::getTransformationUID)
        .filter(Objects::nonNull)
        .sorted()
        .toList();
  }
}
