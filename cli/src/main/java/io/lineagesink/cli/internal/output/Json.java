package io.lineagesink.cli.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.lineagesink.internal.protocol.Credentials;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import javax.annotation.Nullable;

/** Writes reports as JSON in printable ASCII, which is safe on any terminal. */
final class Json {
  private Json() {}

  static void write(Object value, PrintWriter out) {
    try {
      new ObjectMapper()
          .registerModule(new SimpleModule().addSerializer(String.class, new WithoutSecrets()))
          .writerWithDefaultPrettyPrinter()
          .with(com.fasterxml.jackson.core.json.JsonWriteFeature.ESCAPE_NON_ASCII)
          .with(new AlsoDelete())
          .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
          .writeValue(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.println();
  }

  private static final class WithoutSecrets extends JsonSerializer<String> {
    @Override
    public void serialize(String value, JsonGenerator generator, SerializerProvider provider)
        throws IOException {
      generator.writeString(Credentials.hideInUrls(value));
    }
  }

  /** DEL is the one control character that JSON lets through. */
  private static final class AlsoDelete extends CharacterEscapes {
    private static final long serialVersionUID = 1L;

    @Override
    public int[] getEscapeCodesForAscii() {
      int[] codes = standardAsciiEscapesForJSON();
      codes[0x7f] = ESCAPE_STANDARD;
      return codes;
    }

    @Override
    @Nullable
    public SerializableString getEscapeSequence(int character) {
      return null;
    }
  }
}
