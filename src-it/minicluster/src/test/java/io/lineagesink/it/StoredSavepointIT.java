package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.SinkKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Savepoints of format version 1, as Flink wrote them, before the job's first row. They pin what
 * Flink finds our state by: the operator's uid, and the state's name and type. They are never
 * regenerated.
 */
class StoredSavepointIT extends Scenario {
  @BothSinks
  void aStoredSavepointKeepsItsLineage(SinkKind sink) throws IOException {
    given(sink);
    Path savepoint =
        Path.of("src/test/resources/formats/v1", sink.dynamic() ? "dynamic" : "single");
    Job job = restore(savepoint.toAbsolutePath().toString());
    assertGoesOn(job);

    assertThat(table(T).currentSnapshot().summary())
        .containsEntry("lineage.id", Files.readString(savepoint.resolve("lineage-id.txt")).strip());
  }
}
