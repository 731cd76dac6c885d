package io.lineagesink.internal.stock;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import javax.annotation.Nullable;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.sink.dynamic.TableCreator;

/** The catalog loader that the stock dynamic sink gets: its calls are {@link Detached}. */
record DetachedCatalogLoader(CatalogLoader real, Detached detached) implements CatalogLoader {
  @Override
  public Catalog loadCatalog() {
    Catalog catalog = detached.call(real::loadCatalog);
    Class<?>[] types =
        catalog instanceof SupportsNamespaces
            ? new Class<?>[] {Catalog.class, SupportsNamespaces.class}
            : new Class<?>[] {Catalog.class};
    return (Catalog)
        Proxy.newProxyInstance(Catalog.class.getClassLoader(), types, new Calls(catalog, detached));
  }

  @Override
  public CatalogLoader clone() {
    return new DetachedCatalogLoader(real.clone(), detached);
  }

  /** Detaches a user's creator as a whole, and hands it the catalog that the user configured. */
  static TableCreator detach(TableCreator creator) {
    return (catalog, identifier, schema, spec) -> {
      Calls calls = (Calls) Proxy.getInvocationHandler(catalog);
      return calls.detached.call(
          () -> creator.createTable(calls.catalog, identifier, schema, spec));
    };
  }

  private record Calls(Catalog catalog, Detached detached) implements InvocationHandler {
    @Override
    @Nullable
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      Object result =
          detached.call(
              () -> {
                try {
                  return method.invoke(catalog, arguments);
                } catch (InvocationTargetException e) {
                  ExceptionUtils.rethrow(e.getCause());
                  throw e;
                }
              });
      return result instanceof Table table ? detached.table(table) : result;
    }
  }
}
