package io.lineagesink.services.process;

import io.lineagesink.testkit.LocalFileIO;
import java.nio.file.Path;
import java.util.Map;

/** A catalog server from a sibling module, on a loopback port. */
public record JavaServer(Child process, int port) implements AutoCloseable {
  public static JavaServer rest() throws Exception {
    return start("servers", "io.lineagesink.services.rest.RestServer");
  }

  /** A REST catalog's properties for a client that meets no fault. */
  public Map<String, String> restProperties() {
    return Map.of(
        "uri", "http://" + Ports.HOST + ":" + port, "io-impl", LocalFileIO.class.getName());
  }

  public static JavaServer hive() throws Exception {
    return start("hive-server", "io.lineagesink.services.hive.HiveServer");
  }

  private static JavaServer start(String module, String main) throws Exception {
    Path directory = Build.workDirectory(main.substring(main.lastIndexOf('.') + 1));
    int port = Ports.free();
    Child process =
        Child.java(
            directory.resolve("server.log"),
            Build.classPath(module, Build.fileIoJar()),
            main,
            Integer.toString(port),
            directory.toString(),
            LocalFileIO.class.getName());
    process.awaitPort(port);
    return new JavaServer(process, port);
  }

  @Override
  public void close() {
    process.close();
  }
}
