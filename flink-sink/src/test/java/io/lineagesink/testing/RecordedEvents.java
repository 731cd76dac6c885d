package io.lineagesink.testing;

import io.lineagesink.internal.commit.CommitEvents;
import io.lineagesink.internal.commit.Landed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps what a committer reports. */
public final class RecordedEvents implements CommitEvents {
  public final List<String> opened = Collections.synchronizedList(new ArrayList<>());
  public final AtomicInteger retries = new AtomicInteger();
  public final AtomicInteger unknownOutcomes = new AtomicInteger();
  public final List<Landed> landed = new ArrayList<>();

  @Override
  public void opened(String table, String fullName) {
    opened.add(fullName);
  }

  @Override
  public void retried(String table) {
    retries.incrementAndGet();
  }

  @Override
  public void unknownOutcome(String table) {
    unknownOutcomes.incrementAndGet();
  }

  @Override
  public void landed(Landed commit) {
    landed.add(commit);
  }
}
