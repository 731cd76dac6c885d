package io.lineagesink.adoption;

import static java.util.Objects.requireNonNull;

import io.lineagesink.testkit.LocalFileIO;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Local files, with the listing and bulk deletes of an object store. Reports to {@link Opened}. */
public final class TrackedIO implements DelegateFileIO {
  private static final long serialVersionUID = 1L;

  private final LocalFileIO local = new LocalFileIO();
  private transient AtomicBoolean closed;

  @Override
  public void initialize(Map<String, String> properties) {
    if (properties.containsKey(CatalogProperties.WAREHOUSE_LOCATION)) {
      closed = Opened.in(properties).add(TrackedIO.class);
    }
  }

  @Override
  public void close() {
    if (closed != null) {
      closed.set(true);
    }
  }

  @Override
  public InputFile newInputFile(String location) {
    return local.newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return local.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    local.deleteFile(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    List<FileInfo> found = new ArrayList<>();
    for (File file : requireNonNull(new File(prefix).listFiles(), prefix)) {
      if (file.isDirectory()) {
        listPrefix(file.getPath()).forEach(found::add);
      } else if (file.lastModified() > 0) {
        found.add(new FileInfo(file.getPath(), file.length(), file.lastModified()));
      }
    }
    return found;
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
