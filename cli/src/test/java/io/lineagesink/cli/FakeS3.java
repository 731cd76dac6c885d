package io.lineagesink.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** As much of S3 as S3FileIO uses for small files, on loopback. */
final class FakeS3 implements AutoCloseable {
  private final Map<String, byte[]> objects = new ConcurrentHashMap<>();

  private final HttpServer server;

  FakeS3() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  /** With all of these given, the SDK looks nowhere else for a region or credentials. */
  Map<String, String> properties() {
    return Map.of(
        "s3.endpoint", "http://127.0.0.1:" + server.getAddress().getPort(),
        "s3.path-style-access", "true",
        "s3.chunked-encoding-enabled", "false",
        "s3.access-key-id", "dummy-key-id",
        "s3.secret-access-key", "dummy-secret-key",
        "client.region", "us-east-1");
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String key = exchange.getRequestURI().getPath();
      String method = exchange.getRequestMethod();
      byte[] sent = exchange.getRequestBody().readAllBytes();
      byte[] stored = objects.get(key);
      if (method.equals("PUT")) {
        objects.put(key, sent);
        exchange.sendResponseHeaders(200, -1);
      } else if (method.equals("DELETE")) {
        objects.remove(key);
        exchange.sendResponseHeaders(204, -1);
      } else if (stored == null) {
        exchange.sendResponseHeaders(404, -1);
      } else if (method.equals("HEAD")) {
        exchange.getResponseHeaders().set("Content-Length", Integer.toString(stored.length));
        exchange.sendResponseHeaders(200, -1);
      } else {
        String range = Objects.toString(exchange.getRequestHeaders().getFirst("Range"), "bytes=0-");
        int from = Integer.parseInt(range.substring("bytes=".length(), range.indexOf('-')));
        exchange.sendResponseHeaders(206, stored.length - from);
        exchange.getResponseBody().write(stored, from, stored.length - from);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
