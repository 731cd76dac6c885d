package io.lineagesink.services.proxy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Local files for the Hadoop catalog, whose commit is a rename. As on HDFS, and unlike Hadoop's
 * local file system, that rename never overwrites. Reads of table metadata meet the gate's outages.
 */
public final class GatedFileSystem extends LocalFileSystem {
  private static final String GATE_ID = "gated.id";
  private static final Map<String, Gate<Call>> GATES = new ConcurrentHashMap<>();

  /** Makes this the local file system of the configuration, and returns its gate. */
  public static Gate<?> install(Configuration conf) {
    String id = UUID.randomUUID().toString();
    conf.set(GATE_ID, id);
    conf.set("fs.file.impl", GatedFileSystem.class.getName());
    conf.setBoolean("fs.file.impl.disable.cache", true);
    GATES.put(id, new Gate<>(Rename.class::isInstance));
    return GATES.get(id);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    if (!target.getName().endsWith(".metadata.json")) {
      return super.rename(source, target);
    }
    Rename rename =
        new Rename(Files.readAllBytes(pathToFile(source).toPath()), pathToFile(target).toPath());
    pass(rename);
    return rename.renamed && delete(source, false);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    read(path);
    return super.getFileStatus(path);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    read(path);
    return super.open(path, bufferSize);
  }

  private void read(Path path) throws IOException {
    if (path.toString().contains("/metadata")) {
      pass(new Call());
    }
  }

  private void pass(Call call) throws IOException {
    try {
      GATES.get(getConf().get(GATE_ID)).handle(call);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    if (!call.answered) {
      throw new IOException("The file system did not answer");
    }
  }

  private static class Call implements Exchange {
    volatile boolean answered;

    @Override
    public String deliver() throws IOException {
      return "";
    }

    @Override
    public void relay() {
      answered = true;
    }

    @Override
    public void cut() {
      answered = false;
    }
  }

  /** Keeps the source's bytes, as a request in flight would not see its client's clean-up. */
  private static final class Rename extends Call {
    private final byte[] content;
    private final java.nio.file.Path target;
    volatile boolean renamed;

    Rename(byte[] content, java.nio.file.Path target) {
      this.content = content;
      this.target = target;
    }

    @Override
    public String deliver() throws IOException {
      java.nio.file.Path copy =
          Files.write(target.resolveSibling("." + UUID.randomUUID()), content);
      try {
        Files.createLink(target, copy);
        renamed = true;
      } catch (FileAlreadyExistsException e) {
        renamed = false;
      } finally {
        Files.delete(copy);
      }
      return Boolean.toString(renamed);
    }
  }
}
