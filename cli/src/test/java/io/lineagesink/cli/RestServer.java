package io.lineagesink.cli;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Iceberg's REST servlet in front of a catalog, on loopback. */
final class RestServer {
  /** Runs once, as the next commit arrives. */
  final AtomicReference<Runnable> beforeNextCommit = new AtomicReference<>();

  /** While set, the next commit lands and is answered with 502. */
  final AtomicBoolean loseNextResponse = new AtomicBoolean();

  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  RestServer(Catalog backend) throws Exception {
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new RESTCatalogServlet(new RESTCatalogAdapter(backend)) {
          @Override
          protected void doPost(HttpServletRequest request, HttpServletResponse response)
              throws IOException {
            Optional.ofNullable(beforeNextCommit.getAndSet(null)).ifPresent(Runnable::run);
            super.doPost(request, response);
            if (loseNextResponse.getAndSet(false)) {
              response.reset();
              response.setStatus(502);
            }
          }
        },
        "/*");
    server.setHandler(context);
    server.start();
  }

  String uri() {
    return server.getURI().toString();
  }

  void stop() throws Exception {
    server.stop();
  }
}
