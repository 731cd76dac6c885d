package io.lineagesink.internal.write;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import javax.annotation.Nullable;
import org.apache.flink.util.Collector;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;

/**
 * Runs the user's generator, fits each record's table to it, and routes it.
 *
 * @param <T> the type of the input
 */
public final class DynamicRouter<T> implements Router<T>, Collector<DynamicRecord> {
  private final DynamicRecordGenerator<T> generator;
  private final CatalogAccess catalogs;
  private final WriteSettings settings;
  private final Planner planner;
  private final Evolver evolver;
  private final Batcher out;
  private final LongSupplier clock;
  private final String defaultBranch;
  private final int defaultParallelism;
  private final Map<TableIdentifier, Routes> tables = new HashMap<>();
  private long interval;
  @Nullable private RuntimeException failure;

  /** The clock gives milliseconds. */
  public DynamicRouter(
      DynamicRecordGenerator<T> generator,
      CatalogAccess catalogs,
      WriteSettings settings,
      DynamicSettings dynamic,
      Batcher out,
      LongSupplier clock) {
    this.generator = generator;
    this.catalogs = catalogs;
    this.settings = settings;
    this.planner = new Planner(dynamic);
    this.evolver = new Evolver(catalogs, planner, settings);
    this.out = out;
    this.clock = clock;
    FlinkWriteConf conf = new FlinkWriteConf(settings.options(), settings.flinkConf());
    this.defaultBranch = conf.branch();
    this.defaultParallelism = Objects.requireNonNullElse(conf.writeParallelism(), Batch.SLOTS);
  }

  @Override
  public void route(T input) throws Exception {
    generator.generate(input, this);
    // A generator that catches every exception must not make a record vanish.
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void collect(DynamicRecord record) {
    try {
      send(record);
    } catch (BadRecord e) {
      TableIdentifier table = record.tableIdentifier();
      failure = e.stop(table == null ? "a table" : TableNames.text(table));
      throw failure;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      failure = new IllegalStateException("Interrupted while changing a table", e);
      throw failure;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  private void send(DynamicRecord record) throws InterruptedException {
    if (record.tableIdentifier() == null || record.rowData() == null) {
      throw new BadRecord("it names no table or has no row");
    }
    Routes routes = routes(record.tableIdentifier());
    String branch = record.branch() == null ? defaultBranch : record.branch();
    Plan plan;
    Change change;
    try {
      plan = routes.find(record, branch);
      plan = plan != null ? plan : plan(routes, Wish.of(record, branch));
      change = plan.pack(record.rowData());
    } catch (BadRecord onStaleFacts) {
      // Someone may have changed the table so that it fits.
      plan = replan(routes, Wish.of(record, branch));
      change = plan.pack(record.rowData());
    }
    int parallelism =
        record.writeParallelism() > 0 ? record.writeParallelism() : defaultParallelism;
    out.add(routes.slot(plan.shape, change, record.distributionMode(), parallelism), plan);
  }

  private Routes routes(TableIdentifier table) {
    Routes routes = tables.get(table);
    if (routes == null) {
      routes = new Routes(TableNames.text(table), planner.settings().plansPerTable());
      tables.put(table, routes);
    } else if (routes.usedIn != interval
        && routes.olderThan(planner.settings().refreshInterval(), clock.getAsLong())) {
      Table fresh = catalogs.tryLoad(TableNames.text(table));
      if (fresh != null) {
        routes.update(TableFacts.of(fresh, settings), clock.getAsLong());
      }
    }
    routes.usedIn = interval;
    return routes;
  }

  private Plan plan(Routes routes, Wish wish) throws InterruptedException {
    TableFacts facts = routes.facts();
    Plan plan = facts == null ? null : planner.plan(wish, facts);
    if (plan == null) {
      return replan(routes, wish);
    }
    routes.add(wish, plan);
    return plan;
  }

  private Plan replan(Routes routes, Wish wish) throws InterruptedException {
    // Before anything walks a schema that may be too deep to walk.
    FileSchema.rowType(wish.schema());
    TableFacts facts = evolver.fit(wish);
    routes.update(facts, clock.getAsLong());
    Plan plan = requireNonNull(planner.plan(wish, facts));
    routes.add(wish, plan);
    return plan;
  }

  @Override
  public void barrier() {
    long now = clock.getAsLong();
    // Only tables that would be read again anyway are evicted, however many are in use.
    if (tables.size() > planner.settings().idleTables()) {
      tables
          .values()
          .removeIf(
              routes ->
                  routes.usedIn != interval
                      && routes.olderThan(planner.settings().refreshInterval(), now));
    }
    interval++;
  }

  @Override
  public void close() {
    catalogs.close();
  }
}
