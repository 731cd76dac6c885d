package io.lineagesink.internal.operator;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;

/** A counter that the commit threads can update while the task thread waits for them. */
final class SharedCounter implements Counter {
  private final AtomicLong count = new AtomicLong();

  @Override
  public void inc() {
    inc(1);
  }

  @Override
  public void inc(long n) {
    count.addAndGet(n);
  }

  @Override
  public void dec() {
    inc(-1);
  }

  @Override
  public void dec(long n) {
    inc(-n);
  }

  @Override
  public long getCount() {
    return count.get();
  }
}
