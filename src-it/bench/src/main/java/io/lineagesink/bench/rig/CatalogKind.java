package io.lineagesink.bench.rig;

/** How the catalog talks to its clients. */
public enum CatalogKind {
  /** Like JDBC, Hive or Glue: it holds a pointer, and clients read and write the metadata file. */
  METASTORE,
  /** Like {@link #METASTORE}, over the two connections that JDBC and Hive have by default. */
  TWO_CONNECTIONS,
  /** Like a REST catalog: it takes changes, answers with metadata, and owns the metadata file. */
  REST
}
