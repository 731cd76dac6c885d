package io.lineagesink.internal.stock;

import static org.apache.flink.util.ExceptionUtils.stringifyException;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.write.CatalogAccess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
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
  private static final String URL = "jdbc:postgresql://db/lake?user=job&password=hunter2";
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
    assertThatThrownBy(() -> commit(HASTY, answer::acquireUninterruptibly))
        .isInstanceOf(CommitStateUnknownException.class)
        .hasCauseInstanceOf(CommitTimeoutException.class);
  }

  @Test
  void errorLosesItsCredentials() {
    RuntimeException error = new IllegalStateException("Failed to connect: " + URL);
    assertThat(stringifyException(catchThrowable(() -> PATIENT.call(() -> raise(error)))))
        .contains("Failed to connect: jdbc:postgresql:")
        .doesNotContain("hunter2");
  }

  @Test
  void commitWhoseErrorLosesItsCredentialsStillHasAnUnknownOutcome() {
    RuntimeException error = new CommitStateUnknownException(new IllegalStateException(URL));
    Throwable failure = catchThrowable(() -> commit(PATIENT, () -> raise(error)));
    assertThat(failure).isInstanceOf(CommitStateUnknownException.class);
    assertThat(stringifyException(failure)).contains("jdbc:postgresql:").doesNotContain("hunter2");
  }

  @Test
  void answerAboutANameThatLooksLikeAUrlKeepsItsType() {
    assertThatThrownBy(() -> detachedCatalog().loadTable(TableIdentifier.of("db", "a?token=b")))
        .isInstanceOf(NoSuchTableException.class);
  }

  @Test
  void catalogKeepsItsErrorsAndCommits() {
    Catalog catalog = detachedCatalog();
    assertThatThrownBy(() -> catalog.loadTable(NAME)).isInstanceOf(NoSuchTableException.class);

    real.createNamespace(NAME.namespace());
    Table table = catalog.createTable(NAME, SCHEMA);
    table.updateSchema().addColumn("data", Types.StringType.get()).commit();
    assertThat(table.schema().columns()).hasSize(2);
    assertThat(real.loadTable(NAME).schema().columns()).hasSize(2);
  }

  @Test
  void aRouterWorksWithTheUsersOwnCatalogOffTheTaskThread() {
    try (CatalogAccess access = new Connection.ToCatalog(new Fixed(real), Duration.ofHours(1))) {
      List<Object> seen = access.call(given -> List.of(given, Thread.currentThread().getName()));

      assertThat(seen).containsExactly(real, "lineage-catalog");
    }
  }

  @Test
  void aCatalogThatHangsCostsOneWaitForAllOptionalReads() {
    AtomicInteger opened = new AtomicInteger();
    CatalogLoader hanging =
        new CatalogLoader() {
          @Override
          public Catalog loadCatalog() {
            opened.incrementAndGet();
            hang();
            return real;
          }

          @Override
          public CatalogLoader clone() {
            return this;
          }
        };
    try (CatalogAccess access = new Connection.ToCatalog(hanging, Duration.ofSeconds(1))) {
      assertThat(access.tryLoad("db.a")).isNull();
      assertThat(access.tryLoad("db.b")).isNull();
    }
    assertThat(opened.get()).isLessThanOrEqualTo(1);
  }

  private static void commit(Detached detached, Runnable catalog) {
    TableMetadata metadata =
        TableMetadata.newTableMetadata(SCHEMA, PartitionSpec.unpartitioned(), "t", Map.of());
    StaticTableOperations operations =
        new StaticTableOperations(metadata, new InMemoryFileIO(), null) {
          @Override
          public void commit(TableMetadata base, TableMetadata next) {
            catalog.run();
          }
        };
    detached.table(new BaseTable(operations, "t")).updateProperties().set("k", "v").commit();
  }

  private static boolean raise(RuntimeException error) {
    throw error;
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
