package io.lineagesink.services.proxy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.lineagesink.services.process.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands between a job and an HTTP server, and hands each request to a handler. */
public final class HttpProxy implements AutoCloseable {
  static {
    // Otherwise Nagle's algorithm adds 40 ms to each answer.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    // S3 signatures cover the Host header.
    System.setProperty("jdk.httpclient.allowRestrictedHeaders", "host");
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(threads).build();
  private final HttpServer server;

  public HttpProxy(int serverPort, Gate.Fault<HttpCall> handler) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", exchange -> handle(exchange, serverPort, handler));
    server.start();
  }

  public static String uri(int port) {
    return "http://" + Ports.HOST + ":" + port;
  }

  public String uri() {
    return uri(server.getAddress().getPort());
  }

  private void handle(HttpExchange exchange, int serverPort, Gate.Fault<HttpCall> handler)
      throws IOException {
    try {
      handler.play(new HttpCall(exchange, http, uri(serverPort)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      exchange.close();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
