package io.lineagesink.sql;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.dynamic.DynamicTableRecordGenerator;
import org.apache.iceberg.flink.sink.dynamic.TableCreator;

/**
 * What the stock connector made of a table's options. It keeps that private, and to work it out
 * again here would let the same options name one table for reads and another for writes.
 */
final class StockTableSink {
  private final DynamicTableSink sink;

  StockTableSink(DynamicTableSink sink) {
    this.sink = sink;
  }

  ChangelogMode changelogMode(ChangelogMode requested) {
    return sink.getChangelogMode(requested);
  }

  /** Whether a generator routes the rows, by {@code use-dynamic-iceberg-sink}. */
  boolean isDynamic() {
    return (Boolean) field("useDynamicSink");
  }

  /** A new loader, not yet open. Only for a sink that is not dynamic. */
  TableLoader tableLoader() {
    return ((TableLoader) field("tableLoader")).clone();
  }

  CatalogLoader catalogLoader() {
    return (CatalogLoader) field("catalogLoader");
  }

  TableCreator tableCreator() {
    return (TableCreator) call("createTableCreator");
  }

  DynamicTableRecordGenerator generator() {
    String className = (String) field("dynamicRecordGeneratorImpl");
    return (DynamicTableRecordGenerator) call("createDynamicRecordGenerator", className);
  }

  private Object field(String name) {
    try {
      Field field = sink.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(sink);
    } catch (ReflectiveOperationException e) {
      throw unsupported(name, e);
    }
  }

  private Object call(String name, String... arguments) {
    Class<?>[] types = new Class<?>[arguments.length];
    Arrays.fill(types, String.class);
    try {
      Method method = sink.getClass().getDeclaredMethod(name, types);
      method.setAccessible(true);
      return method.invoke(sink, (Object[]) arguments);
    } catch (InvocationTargetException e) {
      throw new ValidationException(e.getTargetException().getMessage(), e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw unsupported(name, e);
    }
  }

  private TableException unsupported(String member, ReflectiveOperationException cause) {
    return new TableException(
        "Cannot insert with Iceberg %s: %s has no %s. Use a version that lineage-sink supports"
            .formatted(IcebergBuild.version(), sink.getClass().getName(), member),
        cause);
  }
}
