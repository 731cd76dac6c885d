package io.lineagesink.services.rest;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/**
 * Iceberg's REST servlet on Jetty, over SQLite. Arguments: a loopback port, a directory and a
 * FileIO class.
 */
public final class RestServer {
  private RestServer() {}

  public static void main(String[] args) throws Exception {
    Path directory = Path.of(args[1]);
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize(
        "backend",
        Map.of(
            "uri",
            "jdbc:sqlite:" + directory.resolve("catalog.db") + "?synchronous=off",
            "warehouse",
            directory.resolve("warehouse").toString(),
            "io-impl",
            args[2],
            "clients",
            "1"));

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    Server server =
        new Server(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
    server.setHandler(context);
    server.start();
    server.join();
  }
}
