package io.lineagesink.internal.protocol;

import javax.annotation.Nullable;

/** A lineage's newest commit in a target, as far as the table shows. */
public sealed interface Head {

  /** The commit is known. */
  record At(int epoch, Stamp stamp, Position position, @Nullable Long watermark, Source source)
      implements Head {

    At from(Source newSource) {
      return new At(epoch, stamp, position, watermark, newSource);
    }

    /** The same commit, in the snapshot that has cherry-picked it. */
    At at(Position newPosition) {
      return new At(epoch, stamp, newPosition, watermark, Source.SNAPSHOT);
    }

    At orLater(@Nullable At other) {
      return other == null || isAfter(other) ? this : other;
    }

    boolean isAfter(At other) {
      return epoch != other.epoch ? epoch > other.epoch : stamp.sequence() > other.stamp.sequence();
    }
  }

  /** No commit is known. */
  enum Absent implements Head {
    /** The branch holds no commit of the lineage. */
    NONE,
    /** Commits were taken out of the branch, and nothing shows which of them are left. */
    UNKNOWN
  }

  /** What shows the head. */
  enum Source {
    /** Its snapshot's summary, or a cherry-pick of that snapshot. */
    SNAPSHOT,
    /** The receipt, whose snapshot the walk met by its ID. */
    TRACED,
    /** The receipt alone: the walk ended without contradicting it. */
    RECEIPT
  }
}
