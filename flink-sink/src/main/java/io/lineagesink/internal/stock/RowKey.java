package io.lineagesink.internal.stock;

import io.lineagesink.internal.write.BadRecord;
import io.lineagesink.internal.write.Binding;
import io.lineagesink.internal.write.Conversion;
import io.lineagesink.internal.write.FixedRouter;
import java.util.Set;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.EqualityFieldKeySelector;
import org.apache.iceberg.flink.sink.PartitionKeySelector;
import org.apache.iceberg.types.TypeUtil;

/**
 * The key by which single rows are shuffled. It is that of Iceberg's sink, so that the rows in
 * flight in its unaligned checkpoints belong to the writers that they were sent to.
 */
final class RowKey implements KeySelector<RowData, Integer> {
  private static final long serialVersionUID = 1L;

  private final RowType rowType;
  private final Schema columns;
  private final KeySelector<RowData, ?> stock;
  @Nullable private transient Conversion conversion;
  @Nullable private transient GenericRowData converted;

  RowKey(Binding binding, FixedRouter.By by) {
    PartitionSpec spec = binding.table().spec();
    Set<Integer> ids =
        by == FixedRouter.By.KEY
            ? Set.copyOf(binding.layout().keyIds())
            : spec.fields().stream().map(PartitionField::sourceId).collect(Collectors.toSet());
    rowType = binding.rowType();
    columns = TypeUtil.select(binding.table().schema(), ids);
    RowType type = FlinkSchemaUtil.convert(columns);
    stock =
        by == FixedRouter.By.KEY
            ? new EqualityFieldKeySelector(columns, type, ids)
            : new CachedPartitionPath(
                new PartitionKeySelector(spec, columns, type), spec, columns, type);
  }

  @Override
  public Integer getKey(RowData row) throws Exception {
    if (conversion == null || converted == null) {
      conversion = Conversion.of(rowType, columns, true);
      converted = conversion.newRow();
    }
    try {
      return stock.getKey(conversion.apply(row, converted)).hashCode();
    } catch (BadRecord | ArithmeticException | java.time.DateTimeException e) {
      // Any writer will refuse the row. From here, Flink would print it and restart.
      return 0;
    }
  }
}
