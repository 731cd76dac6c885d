package io.lineagesink.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class JobsIT {
  private static final List<String> ORDERS =
      LongStream.rangeClosed(1, 1_000).mapToObj(id -> id + " customer-" + id % 10).toList();

  @TempDir Path directory;

  @Test
  void singleTableJobWritesEveryOrder() throws Exception {
    SingleTableJob.main(arguments());

    assertThat(rows("shop/orders")).containsExactlyInAnyOrderElementsOf(ORDERS);
  }

  @Test
  void manyTablesJobRoutesEveryEvent() throws Exception {
    ManyTablesJob.main(arguments());

    assertThat(rows("events/searches")).containsExactlyInAnyOrderElementsOf(everyThirdEvent(1));
    assertThat(rows("events/views")).containsExactlyInAnyOrderElementsOf(everyThirdEvent(2));
    assertThat(rows("events/clicks")).containsExactlyInAnyOrderElementsOf(everyThirdEvent(3));
  }

  @Test
  void sqlJobAppendsOrdersAndUpsertsTheirCounts() throws Exception {
    SqlJob.main(arguments());

    assertThat(rows("sales/orders")).containsExactlyInAnyOrderElementsOf(ORDERS);
    assertThat(rows("sales/order_counts"))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, 10).mapToObj(id -> "customer-" + id + " 100").toList());
  }

  private static List<String> everyThirdEvent(long first) {
    return LongStream.iterate(first, id -> id <= 900, id -> id + 3)
        .mapToObj(id -> id + " /page/" + id % 20)
        .toList();
  }

  private String[] arguments() {
    return new String[] {directory.resolve("my lake").toString()};
  }

  /** The rows of a table that this library wrote. */
  private List<String> rows(String path) throws IOException {
    Table table = new HadoopTables(new Configuration()).load(arguments()[0] + "/" + path);
    assertThat(table.currentSnapshot().summary()).containsKey("lineage.id");
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      records.forEach(record -> rows.add(record.get(0) + " " + record.get(1)));
    }
    return rows;
  }
}
