package io.lineagesink.internal.commit;

/** What the committer reports. All but {@link #landed} come from its own threads. */
public interface CommitEvents {

  /** The table was loaded; its full name includes the catalog's. */
  void opened(String table, String fullName);

  /** A read or a commit is being tried again. */
  void retried(String table);

  /** A commit was sent, and answered with an error other than a conflict. */
  void unknownOutcome(String table);

  /** A commit is proven to be in its table. Called on the thread that drives the committer. */
  void landed(Landed landed);
}
