package io.lineagesink.adoption;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A JDBC catalog that reports to {@link Opened}. */
public final class TrackedCatalog extends JdbcCatalog {
  private AtomicBoolean closed = new AtomicBoolean();

  @Override
  public void initialize(String name, Map<String, String> properties) {
    super.initialize(name, properties);
    closed = Opened.in(properties).add(TrackedCatalog.class);
  }

  @Override
  public void close() {
    closed.set(true);
    super.close();
  }
}
