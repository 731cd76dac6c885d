package io.lineagesink.services.proxy;

import java.io.IOException;

/** One request that has left its client and has not reached the server. */
public interface Exchange {
  /** Hands the request to the server, and returns the answer without showing it to the client. */
  String deliver() throws IOException, InterruptedException;

  /** Gives the client the answer that {@link #deliver} got. */
  void relay() throws IOException;

  /** Breaks the client's connection. The request can still be delivered. */
  void cut() throws IOException;
}
