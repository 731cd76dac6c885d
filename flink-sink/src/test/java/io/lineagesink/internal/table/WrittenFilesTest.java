package io.lineagesink.internal.table;

import static io.lineagesink.internal.table.WrittenFiles.OVERHEAD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WrittenFilesTest {
  private static final int HEADER = 2000;
  private static final int REST = 100;

  private final Random random = new Random(1);

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private byte[] avro(byte[] header) {
    byte[] marker = bytes(16);
    return ByteBuffer.allocate(header.length + REST)
        .put(header)
        .put(marker)
        .put(bytes(REST - 32))
        .put(marker)
        .array();
  }

  @Test
  void filesShareTheirHeaderAndTheOldestMakesRoom() {
    WrittenFiles written = new WrittenFiles(HEADER + 10 * (REST + OVERHEAD));
    // The second header fits only once the first has gone with its last file.
    for (String name : new String[] {"first", "second"}) {
      byte[] header = bytes(HEADER);
      for (int i = 0; i <= 10; i++) {
        written.put(name + i, avro(header));
        written.put(name + i, avro(header));
      }
      assertThat(written.get(name + 0)).isNull();
      assertThat(written.get(name + 1)).startsWith(header);
    }
  }

  @Test
  void aFileOfMoreThanHalfTheSizeIsNotKept() {
    WrittenFiles written = new WrittenFiles(2000);
    written.put("half", bytes(1000));
    written.put("more", bytes(1001));
    assertThat(written.get("half")).isNotNull();
    assertThat(written.get("more")).isNull();
  }

  @Test
  void anyContentComesBackUnchanged() {
    WrittenFiles written = new WrittenFiles(Integer.MAX_VALUE);
    byte[] header = bytes(40);
    Map<String, byte[]> files = new HashMap<>();
    for (int i = 0; i < 600; i++) {
      int length = random.nextInt(header.length);
      byte[] content =
          switch (i % 3) {
            case 0 -> avro(Arrays.copyOf(header, length));
            case 1 -> bytes(length);
            default -> new byte[length];
          };
      String name = "file" + random.nextInt(200);
      files.put(name, content);
      written.put(name, content);
    }
    files.forEach((name, content) -> assertThat(written.get(name)).isEqualTo(content));
  }
}
