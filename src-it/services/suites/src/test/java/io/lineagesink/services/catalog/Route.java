package io.lineagesink.services.catalog;

import io.lineagesink.services.proxy.Gate;
import org.apache.iceberg.flink.CatalogLoader;

/** One test's way from a job to a catalog, through a gate of its own. */
record Route(CatalogLoader loader, Gate<?> gate, Runnable closeProxy) {}
