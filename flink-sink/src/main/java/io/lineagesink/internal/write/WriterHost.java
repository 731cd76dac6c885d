package io.lineagesink.internal.write;

import io.lineagesink.internal.protocol.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.io.WriteResult;

/** What a writer needs of the task that it runs in, and what it reports to it. */
public interface WriterHost {
  int subtask();

  int attempt();

  List<Path> temporaryDirectories();

  /** The table's write properties, under the sink's options. */
  Map<String, String> writeProperties(FileFormat format, FlinkWriteConf conf, Table table);

  long nowMillis();

  void flushed(String table, WriteResult files, Duration took);

  void spilled(long bytes);

  /** So many inserts have replaced a row of the same key and checkpoint. */
  void repeated(Target target, long inserts);
}
