package io.lineagesink.internal.protocol;

/**
 * The identity of one sink's history. A resubmitted job has a new JobID, so it comes from state.
 */
public record Lineage(String id, String operatorId) {

  /** The lineage of a sink without state. The nonce tells two submissions of one JobID apart. */
  public static Lineage fresh(String jobId, String nonce, String operatorId) {
    return new Lineage(Digest.of(32, jobId, nonce, operatorId), operatorId);
  }
}
