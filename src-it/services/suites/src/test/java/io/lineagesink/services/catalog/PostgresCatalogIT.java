package io.lineagesink.services.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.Postgres;
import io.lineagesink.services.proxy.Protocol;
import io.lineagesink.services.proxy.TcpProxy;
import io.lineagesink.testkit.LocalFileIO;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag("external")
class PostgresCatalogIT extends CatalogFaults {
  private static final String JDBC = JdbcCatalog.class.getName();
  private static final Path FILES = Build.workDirectory("jdbc");

  @AutoClose private static Postgres server;
  @AutoClose private static Warehouse direct;

  @BeforeAll
  static void start() throws Exception {
    server = new Postgres();
    direct = new Warehouse(JDBC, properties(server.port()));
  }

  @Override
  Warehouse direct() {
    return direct;
  }

  @Override
  Route newRoute() throws IOException {
    TcpProxy proxy = new TcpProxy(server.port(), Protocol.POSTGRES, "UPDATE iceberg_tables");
    return new Route(
        CatalogLoader.custom(
            Warehouse.NAME, properties(proxy.port()), new Configuration(false), JDBC),
        proxy.gate(),
        proxy::close);
  }

  /** The client runs the update again on a new connection, and that one matches no row. */
  @Override
  void assertConflict(List<String> answers) {
    assertThat(answers).anyMatch(answer -> answer.contains("UPDATE 0"));
  }

  private static Map<String, String> properties(int port) {
    return Map.of(
        "uri", Postgres.uri(port),
        "warehouse", FILES.toString(),
        "io-impl", LocalFileIO.class.getName());
  }
}
