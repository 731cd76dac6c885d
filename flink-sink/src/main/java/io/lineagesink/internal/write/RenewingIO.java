package io.lineagesink.internal.write;

import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * Creates files with the table's newest credentials, and asks for new ones if those are refused.
 */
final class RenewingIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient LiveTable table;

  RenewingIO(LiveTable table) {
    this.table = table;
  }

  @SuppressWarnings("ReferenceEquality")
  private <T> T renewing(Function<FileIO, T> request) {
    Table used = table.current();
    try {
      return request.apply(used.io());
    } catch (RuntimeException e) {
      Table renewed = table.renew(used);
      if (renewed.io() == used.io()) {
        throw e;
      }
      return request.apply(renewed.io());
    }
  }

  @Override
  public OutputFile newOutputFile(String location) {
    OutputFile file = renewing(io -> io.newOutputFile(location));
    // The encoders take their Hadoop configuration from such a file.
    return file instanceof HadoopOutputFile ? file : new LateFile(file.location());
  }

  @Override
  public InputFile newInputFile(String location) {
    return table.table().io().newInputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    table.table().io().deleteFile(location);
  }

  /** An encoder may hold rows for a whole checkpoint interval before it creates its file. */
  private final class LateFile implements OutputFile {
    private final String location;

    LateFile(String location) {
      this.location = location;
    }

    @Override
    public PositionOutputStream create() {
      return renewing(io -> io.newOutputFile(location).create());
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return renewing(io -> io.newOutputFile(location).createOrOverwrite());
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public InputFile toInputFile() {
      return newInputFile(location);
    }

    @Override
    public String toString() {
      return location;
    }
  }
}
