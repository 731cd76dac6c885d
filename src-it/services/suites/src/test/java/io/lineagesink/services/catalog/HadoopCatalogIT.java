package io.lineagesink.services.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.proxy.Gate;
import io.lineagesink.services.proxy.GatedFileSystem;
import io.lineagesink.testkit.Warehouse;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.AutoClose;

class HadoopCatalogIT extends CatalogFaults {
  private static final Map<String, String> PROPERTIES =
      Map.of("warehouse", "file://" + Build.workDirectory("hadoop"));

  @AutoClose
  private static final Warehouse DIRECT = new Warehouse(HadoopCatalog.class.getName(), PROPERTIES);

  @Override
  Warehouse direct() {
    return DIRECT;
  }

  @Override
  Route newRoute() {
    Configuration conf = new Configuration(false);
    Gate<?> gate = GatedFileSystem.install(conf);
    return new Route(CatalogLoader.hadoop(Warehouse.NAME, conf, PROPERTIES), gate, () -> {});
  }

  /**
   * The catalog itself turns any error of the rename into a conflict, which the file system cannot
   * see. This only shows that no rename was sent again.
   */
  @Override
  void assertConflict(List<String> answers) {
    assertThat(answers).isNotEmpty().containsOnly("true");
  }
}
