package io.lineagesink.services.catalog;

import io.lineagesink.services.proxy.Gate;
import io.lineagesink.services.proxy.HttpCall;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** An OAuth2 endpoint in front of a REST catalog, which lets only live tokens through. */
final class Tokens {
  static final String PATH = "/v1/oauth/tokens";

  private final Duration lifetime;
  private final Map<String, Long> expiries = new ConcurrentHashMap<>();
  private final AtomicInteger rejected = new AtomicInteger();

  Tokens(Duration lifetime) {
    this.lifetime = lifetime;
  }

  void handle(HttpCall call, Gate<HttpCall> gate) throws IOException, InterruptedException {
    if (call.path().equals(PATH)) {
      String token = UUID.randomUUID().toString();
      expiries.put("Bearer " + token, System.nanoTime() + lifetime.toNanos());
      call.answer(
          200,
          "{\"access_token\":\"%s\",\"token_type\":\"bearer\",\"expires_in\":%d}"
              .formatted(token, lifetime.toSeconds()));
    } else if (isLive(call.header("Authorization"))) {
      gate.handle(call);
    } else {
      rejected.incrementAndGet();
      call.fail(401, "The token has expired");
    }
  }

  boolean isLive(String authorization) {
    Long expiry = expiries.get(authorization);
    return expiry != null && System.nanoTime() - expiry < 0;
  }

  /** Ends every token before the time that its client was told. */
  void expireAll() {
    expiries.clear();
  }

  int rejected() {
    return rejected.get();
  }
}
