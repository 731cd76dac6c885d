package io.lineagesink.examples.demo.input;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import javax.annotation.Nullable;

/** Splits bytes into lines of bounded length: UTF-8, or what a byte order mark announces. */
final class Lines {
  // No valid input decodes to half a surrogate pair, so this marks bad bytes in their own line.
  // A decoder that throws would do so while reading ahead, many lines early.
  private static final String BAD_BYTES = "\uDFFF";
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final Charset charset;
  private final Reader reader;
  private final char[] buffer = new char[8192];
  private int position;
  private int end;
  private boolean afterCarriageReturn;
  private long number;

  Lines(InputStream bytes) throws IOException {
    BufferedInputStream in = new BufferedInputStream(bytes);
    in.mark(4);
    charset = charset(HexFormat.of().formatHex(in.readNBytes(4)));
    in.reset();
    reader =
        new InputStreamReader(
            in,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .replaceWith(BAD_BYTES));
  }

  /** The number of the line that was last asked for, from 1. */
  long number() {
    return number;
  }

  /** The next line without its LF, CRLF or CR, or null after the last. */
  @Nullable
  String next() throws IOException {
    number++;
    StringBuilder line = new StringBuilder();
    for (int c = read(); c >= 0; c = read()) {
      boolean restOfCrLf = afterCarriageReturn && c == '\n';
      afterCarriageReturn = c == '\r';
      // Files that were concatenated have byte order marks on later lines too.
      if (restOfCrLf || (c == BYTE_ORDER_MARK && line.isEmpty())) {
        continue;
      }
      if (c == '\r' || c == '\n') {
        return checked(line.toString());
      }
      Limits.LINE_LENGTH.check(line.append((char) c).length());
    }
    return line.isEmpty() ? null : checked(line.toString());
  }

  static boolean hasLoneSurrogate(String text) {
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        return true;
      }
      i += Character.charCount(codePoint);
    }
    return false;
  }

  private String checked(String line) {
    if (line.indexOf('\0') >= 0) {
      throw new BadInputException(
          "has a NUL byte. If the file is compressed, unpack it; if it is UTF-16, save it as UTF-8");
    }
    if (hasLoneSurrogate(line)) {
      throw new BadInputException("not valid " + charset + ". Save the file as UTF-8");
    }
    return line;
  }

  private int read() throws IOException {
    if (position >= end) {
      position = 0;
      end = reader.read(buffer);
    }
    return end < 0 ? -1 : buffer[position++];
  }

  private static Charset charset(String firstBytes) {
    if (firstBytes.equals("fffe0000") || firstBytes.equals("0000feff")) {
      return Charset.forName("UTF-32");
    }
    boolean utf16 = firstBytes.startsWith("fffe") || firstBytes.startsWith("feff");
    return utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
  }
}
