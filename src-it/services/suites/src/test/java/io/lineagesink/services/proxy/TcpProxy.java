package io.lineagesink.services.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands between a job and a server that answers each request in turn, and feeds a gate. */
public final class TcpProxy implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TcpProxy.class);

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final int serverPort;
  private final Protocol protocol;
  private final Gate<Call> gate;

  /** A request is a commit if it holds {@code commitMarker}. */
  public TcpProxy(int serverPort, Protocol protocol, String commitMarker) throws IOException {
    this.serverPort = serverPort;
    this.protocol = protocol;
    this.gate = new Gate<>(call -> new String(call.request, ISO_8859_1).contains(commitMarker));
    threads.execute(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public Gate<?> gate() {
    return gate;
  }

  private void accept() {
    try {
      while (true) {
        Peer client = new Peer(listener.accept());
        threads.execute(() -> serve(client));
      }
    } catch (IOException e) {
      LOG.debug("The proxy has closed", e);
    }
  }

  /**
   * The server's side stays open until the proxy closes, so that a held request can arrive late.
   */
  private void serve(Peer client) {
    try {
      Peer server = new Peer(new Socket(InetAddress.getLoopbackAddress(), serverPort));
      for (boolean first = true; ; first = false) {
        protocol.skipRequest(new DataInputStream(client), first);
        gate.handle(new Call(client, server, client.takeRead()));
      }
    } catch (IOException | InterruptedException e) {
      IOUtils.closeQuietly(client.socket);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(listener);
    IOUtils.closeAllQuietly(sockets);
    threads.shutdownNow();
  }

  /** One end of a connection, which remembers the bytes that were read from it. */
  @SuppressWarnings("InputStreamSlowMultibyteRead") // Messages are a few kilobytes.
  private final class Peer extends InputStream {
    private final Socket socket;
    private final InputStream in;
    private final ByteArrayOutputStream read = new ByteArrayOutputStream();

    Peer(Socket socket) throws IOException {
      sockets.add(socket);
      socket.setTcpNoDelay(true);
      this.socket = socket;
      this.in = new BufferedInputStream(socket.getInputStream());
    }

    @Override
    public int read() throws IOException {
      int next = in.read();
      read.write(next);
      return next;
    }

    byte[] takeRead() {
      byte[] bytes = read.toByteArray();
      read.reset();
      return bytes;
    }
  }

  private final class Call implements Exchange {
    private final Peer client;
    private final Peer server;
    private final byte[] request;
    private volatile byte[] answer;

    Call(Peer client, Peer server, byte[] request) {
      this.client = client;
      this.server = server;
      this.request = request;
    }

    @Override
    public String deliver() throws IOException {
      server.socket.getOutputStream().write(request);
      protocol.skipAnswer(new DataInputStream(server));
      answer = server.takeRead();
      return new String(answer, ISO_8859_1);
    }

    @Override
    public void relay() throws IOException {
      client.socket.getOutputStream().write(answer);
    }

    @Override
    public void cut() throws IOException {
      client.socket.close();
    }
  }
}
