package io.lineagesink.internal.stock;

import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.iceberg.Table;

/** The written table in Flink's data lineage graph, which has nothing to do with our lineage. */
record TableVertex(String name, String namespace) implements LineageVertex, LineageDataset {

  /** The namespace is the table's location: a catalog's URI may hold credentials. */
  static TableVertex of(Table table) {
    return new TableVertex(table.name(), table.location());
  }

  @Override
  public List<LineageDataset> datasets() {
    return List.of(this);
  }

  @Override
  public Map<String, LineageDatasetFacet> facets() {
    return Map.of();
  }
}
