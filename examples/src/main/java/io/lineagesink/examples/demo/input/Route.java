package io.lineagesink.examples.demo.input;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The table for one value of the field to route by.
 *
 * @param value null for the rows in which the field is missing or null
 * @param keys the JSON key of each column
 */
public record Route(@Nullable String value, String table, List<String> keys, Schema schema)
    implements Serializable {

  /** One value per column, of the class that Iceberg's generic reader returns for it. */
  List<Object> values(Map<String, Value> fields) {
    List<Object> values = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      Value field = fields.get(keys.get(i));
      Type type = schema.columns().get(i).type();
      values.add(field == null || field.kind() == Value.Kind.NULL ? null : convert(field, type));
    }
    return values;
  }

  private static Object convert(Value field, Type type) {
    String text = field.text();
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case LONG -> Long.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL ->
          new BigDecimal(text).stripTrailingZeros().setScale(((Types.DecimalType) type).scale());
      default -> text;
    };
  }
}
