package io.lineagesink.services.jobs;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.flink.CatalogLoader;

/** A REST catalog whose requests name their process, so that a test can tell who is committing. */
record RestLoader(String uri) implements CatalogLoader {
  @Override
  public Catalog loadCatalog() {
    String pid = Long.toString(ProcessHandle.current().pid());
    Map<String, String> properties =
        Map.of(
            "uri", uri, "header.X-Process", pid, "io-impl", "io.lineagesink.testkit.LocalFileIO");
    return CatalogLoader.rest("rest", new Configuration(), properties).loadCatalog();
  }

  @Override
  public CatalogLoader clone() {
    return this;
  }
}
