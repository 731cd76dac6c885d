package io.lineagesink.cli.internal.audit;

/**
 * What makes two listings list the same thing.
 *
 * @param offset of a deletion vector, several of which share one file; otherwise 0
 */
public record FileId(String path, long offset) {
  /** FNV-1a of 64 bits. A collision costs a second look at two listings, and nothing else. */
  long fingerprint() {
    long hash = 0xcbf29ce484222325L ^ offset;
    for (int i = 0; i < path.length(); i++) {
      hash = (hash ^ path.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }
}
