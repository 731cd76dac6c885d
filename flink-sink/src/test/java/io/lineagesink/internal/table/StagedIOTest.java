package io.lineagesink.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.testing.MemoryStorage;
import java.io.IOException;
import org.apache.iceberg.io.PositionOutputStream;
import org.junit.jupiter.api.Test;

class StagedIOTest {
  private final MemoryStorage storage = new MemoryStorage();
  private final WrittenFiles written = new WrittenFiles(WrittenFiles.DEFAULT_MAX_BYTES);
  private final StagedIO io = new StagedIO(() -> storage, written);

  private void write(String path, int length) throws IOException {
    try (PositionOutputStream out = io.newOutputFile(path).create()) {
      out.write('a');
      out.write(new byte[length - 1]);
      assertThat(out.getPos()).isEqualTo(length);
    }
  }

  @Test
  void aSmallFileReachesStorageOnlyWithTheUpload() throws IOException {
    write("small", StagedIO.MAX_STAGED_BYTES);
    assertThat(storage.paths()).isEmpty();
    assertThat(io.newOutputFile("small").toInputFile().getLength())
        .isEqualTo(StagedIO.MAX_STAGED_BYTES);
    io.upload("small");
    assertThat(storage.text("small")).startsWith("a").hasSize(StagedIO.MAX_STAGED_BYTES);
  }

  @Test
  void aLargeFileGoesStraightToStorage() throws IOException {
    write("large", StagedIO.MAX_STAGED_BYTES + 1);
    assertThat(storage.text("large")).startsWith("a").hasSize(StagedIO.MAX_STAGED_BYTES + 1);
    assertThat(io.newInputFile("large", 1).exists()).isTrue();
  }

  @Test
  void aDeletedFileIsGoneEverywhere() throws IOException {
    write("file", 4);
    io.upload("file");
    io.deleteFile("file");
    assertThat(io.newInputFile("file").exists()).isFalse();
  }

  @Test
  void whatALandedCommitHasReadIsForgotten() throws IOException {
    written.put("read", new byte[4]);
    written.put("unread", new byte[4]);
    write("new", 4);
    assertThat(io.newInputFile("read").getLength()).isEqualTo(4);
    assertThat(io.newInputFile("new").getLength()).isEqualTo(4);
    io.upload("new");
    io.forgetWhatWasRead();
    assertThat(written.get("read")).isNull();
    assertThat(written.get("unread")).isNotNull();
    assertThat(written.get("new")).isNotNull();
  }
}
