package io.lineagesink.internal.write;

import static io.lineagesink.internal.write.WriteRig.insert;
import static io.lineagesink.internal.write.WriteRig.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The writer on storage that is slow, fails, or takes only credentials that expire. */
class StorageTest extends WriteCase {
  private static final long LIFETIME = 60_000;

  private final AtomicInteger refused = new AtomicInteger();
  private boolean tellsExpiry;
  private boolean checksOnCreate;
  private Callable<?> onUpload = () -> null;

  @BeforeEach
  void vendCredentials() {
    rig.writersView =
        table -> {
          FileIO vended = new Vended(table.io(), rig.now + LIFETIME);
          return new BaseTable(
              new StaticTableOperations(((BaseTable) table).operations().current(), vended, null) {
                @Override
                public LocationProvider locationProvider() {
                  return table.locationProvider();
                }
              },
              table.name());
        };
  }

  @Test
  void credentialsThatExpireDuringAnUploadAreRenewedAndTheFileWrittenAgain() throws Exception {
    writeBeforeAndAfterExpiry(1);

    assertThat(refused).hasPositiveValue();
  }

  @Test
  void aFileThatWasBegunBeforeTheyExpiredIsCreatedWithNewOnes() throws Exception {
    checksOnCreate = true;
    writeBeforeAndAfterExpiry(5000);

    assertThat(refused).hasPositiveValue();
  }

  @Test
  void credentialsThatTellTheirExpiryAreRenewedAhead() throws Exception {
    tellsExpiry = true;
    writeBeforeAndAfterExpiry(5000);

    assertThat(refused).hasValue(0);
  }

  private void writeBeforeAndAfterExpiry(int rows) throws Exception {
    rig.send(insert(SCHEMA, -1L, "first"));
    rig.checkpoint();
    for (long id = 0; id < rows; id++) {
      rig.send(insert(SCHEMA, id, "x".repeat(100)));
    }
    rig.drain();
    assertThat(rig.writer().openFiles()).isEqualTo(rows > 1 ? 1 : 0);
    rig.now += LIFETIME;
    rig.checkpoint();

    assertThat(rig.rows()).hasSize(rows + 1).doesNotHaveDuplicates();
  }

  @Test
  void filesAreUploadedSideBySide() throws Exception {
    CyclicBarrier together = new CyclicBarrier(8);
    onUpload = () -> together.await(1, TimeUnit.MINUTES);
    for (long id = 0; id < 8; id++) {
      rig.send(record(SCHEMA, BY_DATA, RowKind.INSERT, id, "p" + id));
    }

    assertThat(rig.checkpoint()).hasSize(8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void aFailedUploadNamesItsTableAndLetsTheJobRestart(String format) throws Exception {
    rig.options.put("write-format", format);
    onUpload =
        () -> {
          throw new IOException("Storage is down");
        };
    rig.send(insert(SCHEMA, 1L, "a"));

    assertThatThrownBy(rig::checkpoint)
        .isInstanceOf(IOException.class)
        .hasMessage("Cannot write a file of db.t")
        .hasStackTraceContaining("Storage is down");
  }

  @SuppressWarnings("serial")
  private final class Vended implements FileIO {
    private final FileIO real;
    private final long expiresAt;

    Vended(FileIO real, long expiresAt) {
      this.real = real;
      this.expiresAt = expiresAt;
    }

    private void authorize() {
      if (rig.now >= expiresAt) {
        refused.incrementAndGet();
        throw new IllegalStateException("The token has expired");
      }
    }

    @Override
    public Map<String, String> properties() {
      return tellsExpiry ? Map.of("s3.session-token-expires-at-ms", "" + expiresAt) : Map.of();
    }

    @Override
    public InputFile newInputFile(String path) {
      return real.newInputFile(path);
    }

    @Override
    public void deleteFile(String path) {
      real.deleteFile(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      return new org.apache.iceberg.inmemory.InMemoryOutputFile(path) {
        @Override
        public PositionOutputStream createOrOverwrite() {
          if (checksOnCreate) {
            authorize();
          }
          return upload(real.newOutputFile(path).createOrOverwrite());
        }
      };
    }

    private PositionOutputStream upload(PositionOutputStream out) {
      return new PositionOutputStream() {
        private boolean closed;

        @Override
        public long getPos() throws IOException {
          return out.getPos();
        }

        @Override
        public void write(int value) throws IOException {
          out.write(value);
        }

        @Override
        public void close() throws IOException {
          if (!closed) {
            closed = true;
            authorize();
            try {
              onUpload.call();
            } catch (Exception e) {
              throw new IOException(e);
            }
            out.close();
          }
        }
      };
    }
  }
}
