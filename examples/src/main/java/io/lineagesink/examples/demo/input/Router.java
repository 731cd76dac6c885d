package io.lineagesink.examples.demo.input;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.annotation.Nullable;

/** Turns the lines of an input that has been checked into rows of its tables. */
public final class Router implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The values are in the order of the route's columns, and may be null. */
  public record Row(Route route, List<Object> values) {}

  private final String field;
  private final List<Route> routes;
  private final Map<String, Route> byValue = new HashMap<>();

  Router(String field, List<Route> routes) {
    this.field = field;
    this.routes = List.copyOf(routes);
    routes.forEach(route -> byValue.put(route.value(), route));
  }

  /** In the order of their table names. */
  public List<Route> routes() {
    return routes;
  }

  public Row row(String line) {
    Map<String, Value> fields = JsonLine.parse(line);
    Route route = Objects.requireNonNull(byValue.get(routeValue(fields, field)), "unchecked line");
    return new Row(route, route.values(fields));
  }

  @Nullable
  static String routeValue(Map<String, Value> fields, String field) {
    Value value = fields.get(field);
    return value == null || value.kind() == Value.Kind.NULL ? null : value.text();
  }
}
