package io.lineagesink.internal.write;

import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Finds one column, which may lie within structs, in a converted row. */
final class ColumnPath {
  private final int[] positions;
  private final Codec codec;

  private ColumnPath(List<Integer> positions, Type type) {
    this.positions = positions.stream().mapToInt(Integer::intValue).toArray();
    this.codec = new Codec(type);
  }

  /** Null if the column is missing, or lies within a list or a map. */
  @Nullable
  static ColumnPath find(Schema schema, int id) {
    List<Integer> positions = new ArrayList<>();
    return descend(schema.asStruct(), id, positions)
        ? new ColumnPath(positions, schema.findType(id))
        : null;
  }

  private static boolean descend(Types.StructType struct, int id, List<Integer> positions) {
    for (int i = 0; i < struct.fields().size(); i++) {
      Types.NestedField field = struct.fields().get(i);
      positions.add(i);
      if (field.fieldId() == id
          || (field.type().isStructType() && descend(field.type().asStructType(), id, positions))) {
        return true;
      }
      positions.remove(positions.size() - 1);
    }
    return false;
  }

  @Nullable
  Object get(GenericRowData row) {
    Object value = row.getField(positions[0]);
    for (int i = 1; i < positions.length && value != null; i++) {
      value = ((GenericRowData) value).getField(positions[i]);
    }
    return value;
  }

  void pack(GenericRowData row, Bytes out) {
    codec.pack(get(row), out);
  }
}
