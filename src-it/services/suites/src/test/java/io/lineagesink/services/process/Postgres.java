package io.lineagesink.services.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;

/** A PostgreSQL server on a loopback port, which trusts the user {@code iceberg}. */
public final class Postgres implements AutoCloseable {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path logs = Build.workDirectory("postgres");
  // Not in the checkout, which the server's user may be unable to enter.
  private final Path data = Files.createTempDirectory("lineage-postgres");
  private final int port = Ports.free();
  private final Child server;

  public Postgres() throws Exception {
    if (ROOT) {
      Files.setOwner(
          data,
          data.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    start("initdb", "--username=iceberg", "--auth=trust", "--no-sync", "--locale=C", "-EUTF8")
        .awaitSuccess();
    server =
        start(
            "postgres",
            "-h",
            Ports.HOST,
            "-p",
            Integer.toString(port),
            "-k",
            "",
            "-F",
            "-N",
            "500");
    server.await("PostgreSQL takes connections", this::accepts);
  }

  /** Statements are sent as text each time, so that a proxy can recognise them. */
  public static String uri(int port) {
    return "jdbc:postgresql://%s:%d/postgres?user=iceberg&sslmode=disable&gssEncMode=disable&prepareThreshold=0"
        .formatted(Ports.HOST, port);
  }

  public int port() {
    return port;
  }

  private Child start(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      // PostgreSQL refuses to run as root.
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    command.add(Build.program("LINEAGE_POSTGRES").resolve(program).toString());
    command.addAll(List.of("-D", data.toString()));
    command.addAll(List.of(arguments));
    return new Child(
        new ProcessBuilder(command).directory(data.toFile()), logs.resolve(program + ".log"));
  }

  private boolean accepts() {
    try (Connection connection = DriverManager.getConnection(uri(port))) {
      return connection.isValid(0);
    } catch (SQLException e) {
      return false;
    }
  }

  @Override
  public void close() throws Exception {
    // A killed server would leave its shared memory behind.
    server.signal("INT");
    server.awaitSuccess();
    FileUtils.deleteDirectory(data.toFile());
  }
}
