package io.lineagesink.internal.stock;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.IcebergBuild;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What we assume of the stock sinks. If one assumption fails, the job must not be built. */
public final class StockContract {
  private static final Logger LOG = LoggerFactory.getLogger(StockContract.class);
  private static final Pattern MINOR_VERSION = Pattern.compile("\\d+\\.\\d+");
  private static final List<String> SUPPORTED = List.of("1.11", "1.12");

  private StockContract() {}

  /** Call this before any class of Iceberg's Flink module is touched: it may not exist. */
  public static void checkIcebergVersion() {
    checkIcebergVersion(IcebergBuild.version());
  }

  static void checkIcebergVersion(String version) {
    Matcher minor = MINOR_VERSION.matcher(version);
    if (!minor.lookingAt()) {
      // Some fat jars leave out Iceberg's version file. The checks of the topology still apply.
      LOG.warn("Cannot tell Iceberg's version. lineage-sink supports {}.", supported());
    } else if (!SUPPORTED.contains(minor.group())) {
      throw new IllegalStateException(
          "lineage-sink does not work with Iceberg %s. Use iceberg-flink-runtime %s."
              .formatted(version, supported()));
    }
  }

  static IllegalStateException broken(String assumption) {
    return new IllegalStateException(
        "lineage-sink does not work with this build of Iceberg (%s): it expects that %s. Use iceberg-flink-runtime %s."
            .formatted(IcebergBuild.version(), assumption, supported()));
  }

  static void check(boolean holds, String assumption) {
    if (!holds) {
      throw broken(assumption);
    }
  }

  private static String supported() {
    return SUPPORTED.stream().map(minor -> minor + ".x").collect(Collectors.joining(" or "));
  }
}
