package io.lineagesink.internal.write;

import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;

/** How the dynamic sink creates and changes tables. */
public interface CatalogAccess extends TableAccess {

  /** Does the work with the user's own catalog, under the same bounds as {@link #load}. */
  <T> T call(Function<Catalog, T> work);
}
