package io.lineagesink.examples.demo.input;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Works out the tables and their columns from all rows of an input. */
final class Survey {
  private static final String NO_VALUE = "unrouted";
  private static final int FIELDS_TO_LIST = 30;

  private final String field;
  // By route value, which may be null, and then by key; both in order of first appearance.
  private final Map<String, Map<String, TypeGuess>> tables = new LinkedHashMap<>();
  private long allColumns;

  Survey(String field) {
    this.field = field;
  }

  void add(Map<String, Value> row) {
    Map<String, TypeGuess> columns =
        tables.computeIfAbsent(Router.routeValue(row, field), value -> new LinkedHashMap<>());
    int known = columns.size();
    row.forEach((key, value) -> columns.computeIfAbsent(key, k -> new TypeGuess()).add(value));
    allColumns += columns.size() - known;
    Limits.TABLES.check(tables.size());
    Limits.COLUMNS.check(columns.size());
    Limits.ALL_COLUMNS.check(allColumns);
  }

  Router router() {
    if (tables.values().stream().noneMatch(columns -> columns.containsKey(field))) {
      throw new BadInputException("no line has the field " + Names.quote(field) + knownFields());
    }
    List<String> values = new ArrayList<>(tables.keySet());
    List<String> names =
        Names.tables(values.stream().map(v -> Objects.requireNonNullElse(v, NO_VALUE)).toList());
    List<Route> routes = new ArrayList<>();
    for (Map.Entry<String, Map<String, TypeGuess>> table : tables.entrySet()) {
      Map<String, TypeGuess> columns = table.getValue();
      // A table needs a column, even if all its lines are {}.
      columns.putIfAbsent(field, new TypeGuess());
      String name = names.get(routes.size());
      routes.add(new Route(table.getKey(), name, List.copyOf(columns.keySet()), schema(columns)));
    }
    routes.sort(Comparator.comparing(Route::table));
    return new Router(field, routes);
  }

  private static Schema schema(Map<String, TypeGuess> columns) {
    List<String> names = Names.columns(List.copyOf(columns.keySet()));
    List<Types.NestedField> fields = new ArrayList<>();
    for (TypeGuess guess : columns.values()) {
      int position = fields.size();
      fields.add(Types.NestedField.optional(position + 1, names.get(position), guess.type()));
    }
    return new Schema(fields);
  }

  private String knownFields() {
    List<String> keys =
        tables.values().stream().flatMap(columns -> columns.keySet().stream()).distinct().toList();
    if (keys.isEmpty()) {
      return ", or any other";
    }
    String more = keys.size() > FIELDS_TO_LIST ? ", ..." : "";
    return keys.stream()
        .limit(FIELDS_TO_LIST)
        .map(Names::quote)
        .collect(Collectors.joining(", ", ". The top-level fields are ", more));
  }
}
