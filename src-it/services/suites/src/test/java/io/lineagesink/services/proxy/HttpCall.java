package io.lineagesink.services.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.Set;

/** An HTTP request inside {@link HttpProxy}. */
public final class HttpCall implements Exchange {
  private static final Set<String> HOP_HEADERS =
      Set.of("connection", "content-length", "expect", "transfer-encoding", "upgrade");

  private final HttpExchange client;
  private final HttpClient http;
  private final String server;
  private final byte[] body;
  private volatile HttpResponse<byte[]> answer;

  HttpCall(HttpExchange client, HttpClient http, String server) throws IOException {
    this.client = client;
    this.http = http;
    this.server = server;
    this.body = client.getRequestBody().readAllBytes();
  }

  public String method() {
    return client.getRequestMethod();
  }

  public String path() {
    return client.getRequestURI().getPath();
  }

  public String body() {
    return new String(body, UTF_8);
  }

  /** The header's value, or the empty string. */
  public String header(String name) {
    String value = client.getRequestHeaders().getFirst(name);
    return value == null ? "" : value;
  }

  /** Whether this is a REST catalog commit that adds data files. */
  public boolean addsData() {
    // The report that follows a commit counts the added files too.
    return body().contains("\"add-snapshot\"") && body().contains("\"added-data-files\"");
  }

  /** Returns the status code. */
  @Override
  public String deliver() throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server + client.getRequestURI()))
            .method(method(), HttpRequest.BodyPublishers.ofByteArray(body));
    client
        .getRequestHeaders()
        .forEach(
            (name, values) -> {
              if (isEndToEnd(name)) {
                values.forEach(value -> request.header(name, value));
              }
            });
    answer = http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    return Integer.toString(answer.statusCode());
  }

  @Override
  public void relay() throws IOException {
    answer
        .headers()
        .map()
        .forEach(
            (name, values) -> {
              if (isEndToEnd(name) || method().equals("HEAD")) {
                client.getResponseHeaders().put(name, values);
              }
            });
    send(answer.statusCode(), answer.body());
  }

  @Override
  public void cut() {
    // Without response headers, this closes the connection.
    client.close();
  }

  /** Answers in the server's place, with an error in the REST catalog's format. */
  public void fail(int status, String message) throws IOException {
    if (status == 429 || status == 503) {
      client.getResponseHeaders().set("Retry-After", "1");
    }
    answer(
        status,
        "{\"error\":{\"message\":\"%s\",\"type\":\"ProxyError\",\"code\":%d}}"
            .formatted(message, status));
  }

  /** Answers in the server's place. */
  public void answer(int status, String json) throws IOException {
    client.getResponseHeaders().set("Content-Type", "application/json");
    send(status, json.getBytes(UTF_8));
  }

  private void send(int status, byte[] bytes) throws IOException {
    try (client) {
      boolean empty = bytes.length == 0 || method().equals("HEAD");
      client.sendResponseHeaders(status, empty ? -1 : bytes.length);
      if (!empty) {
        client.getResponseBody().write(bytes);
      }
    }
  }

  private static boolean isEndToEnd(String header) {
    return !HOP_HEADERS.contains(header.toLowerCase(Locale.ROOT));
  }
}
