package io.lineagesink.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lineagesink.internal.protocol.Ledger;
import io.lineagesink.internal.protocol.UnreadableException;
import io.lineagesink.testing.MemoryCatalog;
import io.lineagesink.testing.PendingFiles;
import io.lineagesink.testing.TestSink;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class StateCodecTest {
  private static final long SEED = 20261225;

  private final AnyLedger ledgers = new AnyLedger(SEED);
  private final Random random = new Random(SEED);

  @Test
  void roundTrips() {
    for (int i = 0; i < 300; i++) {
      Ledger ledger = ledgers.next();
      assertThat(StateCodec.decode(StateCodec.encode(ledger))).isEqualTo(ledger);
    }
  }

  @Test
  void everyTruncationAndEveryFlippedBitIsDamage() {
    for (int i = 0; i < 5; i++) {
      byte[] bytes = StateCodec.encode(ledgers.next());
      for (int at = 0; at < bytes.length; at++) {
        byte[] flipped = bytes.clone();
        flipped[at] = (byte) (flipped[at] ^ (1 << random.nextInt(8)));
        for (byte[] damaged : List.of(Arrays.copyOf(bytes, at), flipped)) {
          assertThatThrownBy(() -> StateCodec.decode(damaged))
              .isInstanceOf(UnreadableException.class)
              .hasMessageContaining("damaged");
        }
      }
    }
  }

  @Test
  void nonsenseUnderAValidChecksumFailsClearlyOrIsAValidLedger() {
    int rejected = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] bytes = StateCodec.encode(ledgers.next());
      bytes[8 + random.nextInt(bytes.length - 12)] = (byte) random.nextInt();
      try {
        StateCodec.encode(StateCodec.decode(signed(bytes)));
      } catch (UnreadableException e) {
        rejected++;
      }
    }
    assertThat(rejected).isBetween(1000, 4999);
  }

  @Test
  void aLargeStateIsDeflatedAndItsDamageIsNamed() throws Exception {
    TestSink sink = new TestSink.Setup(MemoryCatalog.Kind.SWAP, 2).start(null);
    sink.write(
        TestSink.ORDERS,
        IntStream.range(0, 500)
            .mapToObj(i -> PendingFiles.data("memory:/data/file-" + i + ".parquet", 0, i))
            .toList());
    byte[] bytes = sink.barrier();
    assertThat(bytes.length).isLessThan(StateCodec.DEFLATE_FROM / 2);
    assertThat(StateCodec.decode(bytes)).isEqualTo(sink.ledger());

    byte[] flipped = bytes.clone();
    flipped[bytes.length / 2] ^= 1;
    for (byte[] damaged : List.of(flipped, Arrays.copyOf(bytes, bytes.length / 2))) {
      assertThatThrownBy(() -> StateCodec.decode(signed(damaged)))
          .isInstanceOf(UnreadableException.class)
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void aHugeLengthIsNotAllocated() {
    byte[] bytes = Arrays.copyOf(StateCodec.encode(ledgers.next()), 20);
    ByteWriter length = new ByteWriter();
    length.writeInt(Integer.MAX_VALUE);
    ByteBuffer.wrap(bytes).put(8, length.toByteArray());
    assertThatThrownBy(() -> StateCodec.decode(signed(bytes)))
        .hasMessageContaining("a length of 2147483647 does not fit");
  }

  @Test
  void aVersionFromTheFutureIsNamed() {
    byte[] bytes = ByteBuffer.wrap(StateCodec.encode(ledgers.next())).putInt(4, 3).array();
    assertThatThrownBy(() -> StateCodec.decode(signed(bytes)))
        .hasMessageContainingAll("format version 3", "newer lineage-sink");
  }

  private static byte[] signed(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length - 4);
    return ByteBuffer.wrap(bytes).putInt(bytes.length - 4, (int) crc.getValue()).array();
  }
}
