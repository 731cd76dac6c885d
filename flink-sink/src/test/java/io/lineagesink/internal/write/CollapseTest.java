package io.lineagesink.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollapseTest {
  /** The smallest budget makes the keys spill, and each group take several passes. */
  @ParameterizedTest
  @ValueSource(longs = {4 << 10, 64 << 20})
  void eachKeyKeepsItsLastRowAndItsLastDelete(long bytes, @TempDir Path directory)
      throws IOException {
    Random random = new Random(bytes);
    Map<List<Integer>, Integer> rows = new HashMap<>();
    Map<List<Integer>, Integer> deletes = new HashMap<>();
    Map<Integer, Long> repeats = new HashMap<>();
    try (Budget budget = new Budget(new MemorySize(bytes));
        SpillFile disk = new SpillFile(List.of(directory))) {
      Collapse collapse = new Collapse(budget, disk);
      int[] partitions = {collapse.newScope(Map.of()), collapse.newScope(Map.of())};
      Change change = new Change();
      for (int i = 0; i < 50_000; i++) {
        int space = random.nextInt(2);
        int scope = space == 0 ? Collapse.WHOLE_KEY : partitions[random.nextInt(2)];
        int id = random.nextInt(5000);
        change.key.set(ByteBuffer.allocate(4).putInt(id).array(), 0, 4);
        change.action = (byte) random.nextInt(3);
        int number = collapse.add(space, scope, 0, change);

        List<Integer> key = List.of(space, scope, id);
        Integer replaced =
            change.action == Change.DELETE ? rows.remove(key) : rows.put(key, number);
        if (change.action != Change.INSERT) {
          deletes.put(key, number);
        } else if (replaced != null) {
          repeats.merge(space, 1L, Long::sum);
        }
        if (i % 7000 == 0 && budget.rowsOverflow()) {
          collapse.spill();
          disk.sync();
        }
      }
      assertThat(disk.size() > 0).isEqualTo(bytes < 1 << 20);

      Collapse.Result result = collapse.finish();
      assertThat(result.rows().stream().boxed().toList())
          .isEqualTo(rows.values().stream().sorted().toList());
      assertThat(result.deletes().stream().boxed().toList())
          .isEqualTo(deletes.values().stream().sorted().toList());
      assertThat(result.repeats()).isEqualTo(repeats);
    }
  }
}
