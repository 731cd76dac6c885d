package io.lineagesink.it.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testkit.Job;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Records a release's states into {@code formats/<-Dformat>}. It runs only if it is named. */
class Recorder {
  /** Every set holds at least these. */
  static Stream<Arguments> states() {
    Stream<Arguments> ofEveryShape =
        Stream.of(Shape.values())
            .flatMap(shape -> states(shape, Ending.SAVEPOINT, Ending.MERGED_CHECKPOINT));
    Stream<Arguments> ofEachSink =
        Stream.of(Shape.PLAIN, Shape.DYNAMIC)
            .flatMap(
                shape ->
                    states(
                        shape,
                        Ending.STOP_WITH_SAVEPOINT,
                        Ending.CHECKPOINT,
                        Ending.ICEBERG_SAVEPOINT,
                        Ending.ADOPTED_SAVEPOINT));
    return Stream.concat(ofEveryShape, ofEachSink);
  }

  private static Stream<Arguments> states(Shape shape, Ending... endings) {
    return Stream.of(endings).map(ending -> Arguments.of(shape, ending));
  }

  @ParameterizedTest
  @MethodSource("states")
  void record(Shape shape, Ending ending) throws IOException {
    String format = System.getProperty("format");
    assertThat(format).as("-Dformat").matches("v\\d+");
    Path set = Files.createDirectories(Recording.FORMATS.resolve(format));

    try (Recording recording = new Recording()) {
      shape.createTables(recording.warehouse);
      String state;
      try (Job job = start(recording, shape, ending)) {
        for (String table : shape.tables()) {
          job.await(
              "the first batch is in " + table,
              () -> Tables.recordCount(recording.warehouse.table(table)) > 0);
        }
        shape.feed(recording.feed);
        job.checkpointUnnotified();
        shape.feed(recording.feed);
        state =
            switch (ending) {
              case SAVEPOINT, ICEBERG_SAVEPOINT, ADOPTED_SAVEPOINT -> job.savepoint();
              case STOP_WITH_SAVEPOINT -> job.stopWithSavepoint();
              case CHECKPOINT, MERGED_CHECKPOINT -> job.checkpointUnnotified();
            };
      }
      recording.pack(shape, state, set.resolve(Recording.fileName(shape, ending)));
    }
  }

  /** Starts the job, and brings about the commit of its first batch. */
  private static Job start(Recording recording, Shape shape, Ending ending) {
    JobSpec ours =
        recording
            .job(shape)
            .flink(
                "execution.checkpointing.file-merging.enabled",
                Boolean.toString(ending == Ending.MERGED_CHECKPOINT));
    JobSpec icebergs = ours.customSink(events -> shape.attachIcebergs(events, recording.warehouse));
    shape.feed(recording.feed);
    if (ending == Ending.ADOPTED_SAVEPOINT) {
      String savepoint;
      try (Job before = icebergs.start()) {
        savepoint = before.savepoint();
      }
      return ours.restore(savepoint);
    }
    Job job = (ending == Ending.ICEBERG_SAVEPOINT ? icebergs : ours).start();
    job.checkpoint();
    return job;
  }
}
