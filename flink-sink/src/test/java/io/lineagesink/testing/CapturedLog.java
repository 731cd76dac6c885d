package io.lineagesink.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;

/** The library's log lines, each as "LEVEL text", until it is closed. */
public final class CapturedLog extends AbstractAppender implements AutoCloseable {
  private static final String LIBRARY = "io.lineagesink";

  public final List<String> lines = Collections.synchronizedList(new ArrayList<>());
  private final LoggerContext context = (LoggerContext) LogManager.getContext(false);

  public CapturedLog() {
    super("captured", null, null, true, Property.EMPTY_ARRAY);
    start();
    LoggerConfig logger = new LoggerConfig(LIBRARY, Level.INFO, false);
    logger.addAppender(this, null, null);
    context.getConfiguration().addLogger(LIBRARY, logger);
    context.updateLoggers();
  }

  @Override
  public void append(LogEvent event) {
    lines.add(event.getLevel() + " " + event.getMessage().getFormattedMessage());
  }

  @Override
  public void close() {
    context.getConfiguration().removeLogger(LIBRARY);
    context.updateLoggers();
  }
}
