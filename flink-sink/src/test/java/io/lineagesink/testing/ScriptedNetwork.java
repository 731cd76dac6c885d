package io.lineagesink.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Treats each commit as the test has queued, and soundly after that. It lists every request. */
public final class ScriptedNetwork implements MemoryCatalog.Network {
  public final List<String> requests = Collections.synchronizedList(new ArrayList<>());
  public final Queue<Consumer<MemoryCatalog.Request>> commits = new ConcurrentLinkedQueue<>();
  public volatile Consumer<String> onRequest = request -> {};

  private void request(String name) {
    requests.add(name);
    onRequest.accept(name);
  }

  @Override
  public void load(String table) {
    request("load");
  }

  @Override
  public void refresh(String table) {
    request("refresh");
  }

  @Override
  public void commit(MemoryCatalog.Request request) {
    request("commit");
    Optional.ofNullable(commits.poll()).orElse(MemoryCatalog.Request::apply).accept(request);
  }

  @Override
  public void storage(MemoryStorage.Request request, String path) {
    request(request.name().toLowerCase(Locale.ROOT));
  }

  /** The requests since the last call. */
  public String drain() {
    String all = String.join(" ", requests);
    requests.clear();
    return all;
  }
}
