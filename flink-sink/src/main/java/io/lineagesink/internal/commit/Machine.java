package io.lineagesink.internal.commit;

import java.time.Duration;
import java.util.concurrent.Executor;

/** The threads, the time and the randomness of a committer, which a simulation replaces. */
public interface Machine extends AutoCloseable {

  /** Runs the work of one table. */
  Executor tables();

  /** Runs storage requests on behalf of a table's work, which waits for them. */
  Executor storage();

  /** Ends waits. It never decides an outcome. */
  long nanoTime();

  void sleep(Duration duration) throws InterruptedException;

  /** A number in [0, 1). */
  double jitter();

  @Override
  void close();
}
