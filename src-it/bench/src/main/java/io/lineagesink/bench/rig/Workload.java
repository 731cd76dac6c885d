package io.lineagesink.bench.rig;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;

/** What a job writes, and where. Whatever is not named here has its default. */
public record Workload(
    Api api,
    int tables,
    int parallelism,
    Shape shape,
    PartitionSpec spec,
    Map<String, String> properties,
    CatalogKind catalog,
    Map<String, String> lineageOptions)
    implements Serializable {

  /** Which of the two sinks is used. */
  public enum Api {
    SINGLE,
    DYNAMIC
  }

  /** {@return one unpartitioned table} */
  public static Workload single(int parallelism, Shape shape) {
    return of(Api.SINGLE, 1, parallelism, shape);
  }

  /** {@return unpartitioned tables that the dynamic sink writes, each through one writer} */
  public static Workload dynamic(int tables, int parallelism, Shape shape) {
    return of(Api.DYNAMIC, tables, parallelism, shape);
  }

  /** {@return one table that gets a file for each row: in Parquet, for its column statistics} */
  public static Workload filePerRow() {
    // Each open file has a buffer of the size of a page.
    return single(2, Shape.NARROW)
        .with(TableProperties.PARQUET_PAGE_SIZE_BYTES, "1024")
        .hashedBy(spec -> spec.identity("id"));
  }

  private static Workload of(Api api, int tables, int parallelism, Shape shape) {
    PartitionSpec spec = PartitionSpec.unpartitioned();
    return new Workload(
        api, tables, parallelism, shape, spec, Map.of(), CatalogKind.METASTORE, Map.of());
  }

  /** {@return this workload, partitioned and with hash distribution} */
  public Workload hashedBy(UnaryOperator<PartitionSpec.Builder> fields) {
    PartitionSpec newSpec = fields.apply(PartitionSpec.builderFor(shape.schema())).build();
    return new Workload(
            api, tables, parallelism, shape, newSpec, properties, catalog, lineageOptions)
        .with(TableProperties.WRITE_DISTRIBUTION_MODE, "hash");
  }

  /** {@return this workload, whose shape must be keyed, as upserts} */
  public Workload upserting() {
    return with(TableProperties.UPSERT_ENABLED, "true");
  }

  /** {@return this workload with Avro data files, which cost far less than Parquet when tiny} */
  public Workload inAvro() {
    return with(TableProperties.DEFAULT_FILE_FORMAT, "avro");
  }

  /** {@return this workload with one more table property} */
  public Workload with(String key, String value) {
    Map<String, String> more = new HashMap<>(properties);
    more.put(key, value);
    return new Workload(api, tables, parallelism, shape, spec, more, catalog, lineageOptions);
  }

  /** {@return this workload on another kind of catalog} */
  public Workload on(CatalogKind kind) {
    return new Workload(api, tables, parallelism, shape, spec, properties, kind, lineageOptions);
  }

  /** {@return this workload with these options, which only our sink is given} */
  public Workload withLineageOptions(Map<String, String> options) {
    return new Workload(api, tables, parallelism, shape, spec, properties, catalog, options);
  }

  /** {@return the fewest rows with which every source subtask sends one to every table} */
  public long rowsPerRound() {
    return (long) tables * parallelism;
  }

  int tableOf(long id) {
    return (int) (id / parallelism % tables);
  }

  static TableIdentifier name(int table) {
    return TableIdentifier.of("db", "t" + table);
  }
}
