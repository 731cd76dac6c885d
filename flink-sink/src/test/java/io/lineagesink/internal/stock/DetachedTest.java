package io.lineagesink.internal.stock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.api.CommitTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DetachedTest {
  private static final Detached PATIENT = new Detached(Duration.ofHours(1));
  private static final Detached HASTY = new Detached(Duration.ofMillis(1));
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  private final Semaphore answer = new Semaphore(0);
  private final InMemoryCatalog real = new InMemoryCatalog();

  @AfterEach
  void endSilence() {
    answer.release();
  }

  @Test
  void callThatIgnoresInterruptsTimesOut() {
    assertThatThrownBy(() -> HASTY.call(this::hang))
        .isInstanceOf(CommitTimeoutException.class)
        .hasMessageContaining("lineage.commit.timeout (1 ms)");
  }

  @Test
  void interruptEndsTheWaitAndStaysSet() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> PATIENT.call(this::hang))
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void unansweredCommitHasAnUnknownOutcome() {
    TableMetadata metadata =
        TableMetadata.newTableMetadata(SCHEMA, PartitionSpec.unpartitioned(), "t", Map.of());
    StaticTableOperations silent =
        new StaticTableOperations(metadata, new InMemoryFileIO(), null) {
          @Override
          public void commit(TableMetadata base, TableMetadata next) {
            answer.acquireUninterruptibly();
          }
        };
    Table table = HASTY.table(new BaseTable(silent, "t"));
    assertThatThrownBy(() -> table.updateProperties().set("k", "v").commit())
        .isInstanceOf(CommitStateUnknownException.class)
        .hasCauseInstanceOf(CommitTimeoutException.class);
  }

  @Test
  void catalogKeepsItsErrorsNamespacesAndCommits() {
    Catalog catalog = detachedCatalog();
    assertThatThrownBy(() -> catalog.loadTable(NAME)).isInstanceOf(NoSuchTableException.class);

    ((SupportsNamespaces) catalog).createNamespace(NAME.namespace());
    Table table = catalog.createTable(NAME, SCHEMA);
    table.updateSchema().addColumn("data", Types.StringType.get()).commit();
    assertThat(table.schema().columns()).hasSize(2);
    assertThat(real.loadTable(NAME).schema().columns()).hasSize(2);
  }

  @Test
  void tableCreatorGetsTheUsersOwnCatalogOffTheTaskThread() {
    Catalog catalog = detachedCatalog();
    real.createNamespace(Namespace.of("db"));
    List<Object> seen = new ArrayList<>();
    DetachedCatalogLoader.detach(
            (given, name, schema, spec) -> {
              seen.addAll(List.of(given, Thread.currentThread().getName()));
              return given.buildTable(name, schema).create();
            })
        .createTable(catalog, NAME, SCHEMA, PartitionSpec.unpartitioned());
    assertThat(seen).containsExactly(real, "lineage-catalog");
    assertThat(real.tableExists(NAME)).isTrue();
  }

  private boolean hang() {
    answer.acquireUninterruptibly();
    return true;
  }

  private Catalog detachedCatalog() {
    real.initialize("memory", Map.of());
    return new DetachedCatalogLoader(new Fixed(real), PATIENT).loadCatalog();
  }

  private record Fixed(Catalog loadCatalog) implements CatalogLoader {
    @Override
    public CatalogLoader clone() {
      return this;
    }
  }
}
