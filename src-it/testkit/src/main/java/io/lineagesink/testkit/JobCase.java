package io.lineagesink.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The base of a test that runs jobs. It gets a warehouse of its own, and leaves no job running. */
public abstract class JobCase {
  protected Path dir;
  protected Warehouse warehouse;
  protected Faults faults;

  private final List<Job> jobs = new ArrayList<>();

  @BeforeEach
  protected final void openWarehouse() throws IOException {
    dir = Files.createTempDirectory("lineage-it");
    warehouse = newWarehouse(dir);
    faults = warehouse.faults();
  }

  @AfterEach
  protected final void stopJobs() {
    faults.heal();
    jobs.forEach(Job::close);
    warehouse.close();
    // Not a @TempDir, which fails the test if Flink is still tidying its checkpoint directories.
    FileUtils.deleteDirectoryQuietly(dir.toFile());
  }

  protected Warehouse newWarehouse(Path directory) {
    return Warehouse.sqlite(directory);
  }

  /** Submits the job with empty state. It is cancelled when the test ends. */
  protected final Job start(JobSpec job) {
    return track(job.start());
  }

  /** Submits the job with this state. It is cancelled when the test ends. */
  protected final Job restore(JobSpec job, String path) {
    return track(job.restore(path));
  }

  /**
   * Checkpoints what has been fed, whose commit meets the fault, and ends the job before it can
   * learn the outcome. Returns the checkpoint, in which that commit is pending.
   */
  protected final String checkpointAndDie(Job job, Fault fault) {
    faults.inject(fault.thenDown());
    String checkpoint = job.checkpoint();
    job.await("the fault fires", () -> fault.fired() > 0);
    job.cancel();
    faults.heal();
    return checkpoint;
  }

  private Job track(Job job) {
    jobs.add(job);
    return job;
  }
}
