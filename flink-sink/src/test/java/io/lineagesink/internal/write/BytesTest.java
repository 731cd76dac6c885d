package io.lineagesink.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BytesTest {
  @Test
  void aNumberOfAnyLengthComesBackFromAnyPlaceInAnArray() {
    for (int bits = 0; bits < Long.SIZE; bits++) {
      for (long number :
          new long[] {1L << bits, (1L << bits) - 1, -(1L << bits), 123, 124, -124, -125}) {
        for (int before = 0; before < 10; before++) {
          Bytes out = new Bytes();
          IntStream.range(0, before).forEach(i -> out.putByte(-1));
          out.putNumber(number);
          Cursor in = new Cursor(Arrays.copyOf(out.array(), out.size()), before, out.size());

          assertThat(in.getNumber()).isEqualTo(number);
          assertThat(in.hasMore()).isFalse();
        }
      }
    }
  }
}
