package io.lineagesink.internal.lineage;

import java.util.HexFormat;
import javax.annotation.Nullable;

/**
 * One attempt of the operator.
 *
 * @param id random, for the committables sealed at barriers
 * @param finalId only without checkpoints: for the last committable of each target. Every attempt
 *     of a submission has the same one, so that a failover finds its own commit.
 */
public record Run(String jobId, String id, @Nullable String finalId) {

  public static Run withCheckpoints(String jobId, long random) {
    return new Run(jobId, HexFormat.of().toHexDigits(random), null);
  }

  public static Run withoutCheckpoints(String jobId, long random, String nonce) {
    return new Run(jobId, HexFormat.of().toHexDigits(random), Digest.of(16, jobId, nonce));
  }

  public boolean checkpointed() {
    return finalId == null;
  }

  /** Whether this attempt sealed the committable, rather than restored it. */
  public boolean sealed(Committable committable) {
    String run = committable.stamp().run();
    return run.equals(id) || run.equals(finalId);
  }
}
