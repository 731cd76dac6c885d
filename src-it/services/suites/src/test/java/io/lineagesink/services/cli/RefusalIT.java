package io.lineagesink.services.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A lineage sink refuses, and the tool carries out the way on that the refusal names. */
class RefusalIT extends Incident {
  @Test
  void rewindLetsARefusedJobGoOnExactly() {
    JobSpec spec = spec(SinkKind.LINEAGE);
    Job first = start(spec);
    commit(first);
    String savepoint = first.savepoint();
    commit(first);
    first.stopWithSavepoint();
    String refusal = restore(spec, savepoint).awaitFailure();
    Matcher way = Pattern.compile("set \\S*db\\.t \\(main\\) to snapshot (\\d+)").matcher(refusal);
    assertThat(way.find()).as(refusal).isTrue();

    assertThat(tool("rewind --apply --to " + way.group(1), 0)).contains("undoes 1 commit");

    Job restored = restore(spec, savepoint);
    restored.stopWithSavepoint();
    Tables.assertHolds(table, feed.appended(TABLE));
    assertThat(tool("status", 0))
        .contains(
            "1 lineage",
            table.currentSnapshot().summary().get("lineage.stamp"),
            restored.id() + ", " + first.id());
  }
}
