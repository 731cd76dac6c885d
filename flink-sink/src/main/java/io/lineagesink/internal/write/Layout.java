package io.lineagesink.internal.write;

import io.lineagesink.internal.protocol.Target;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;

/**
 * Says where packed rows belong, and how to read them.
 *
 * @param table as {@link TableNames} writes it
 * @param keyIds the key's field IDs in ascending order; none without a key
 */
public record Layout(
    String table,
    String branch,
    String tableUuid,
    int schemaId,
    int specId,
    FileFormat format,
    List<Integer> keyIds)
    implements Serializable {

  public Layout {
    keyIds = keyIds.stream().sorted().distinct().toList();
  }

  Target target() {
    return new Target(table, branch);
  }

  byte[] toBytes() {
    Bytes out = new Bytes();
    Stream.of(table, branch, tableUuid, format.name())
        .forEach(text -> out.putSized(text.getBytes(StandardCharsets.UTF_8)));
    out.putNumber(schemaId);
    out.putNumber(specId);
    keyIds.forEach(out::putNumber);
    return Arrays.copyOf(out.array(), out.size());
  }

  static Layout read(Cursor in) {
    String table = text(in);
    String branch = text(in);
    String uuid = text(in);
    FileFormat format = FileFormat.valueOf(text(in));
    int schemaId = in.getInt();
    int specId = in.getInt();
    List<Integer> keyIds = new ArrayList<>();
    while (in.hasMore()) {
      keyIds.add(in.getInt());
    }
    return new Layout(table, branch, uuid, schemaId, specId, format, keyIds);
  }

  private static String text(Cursor in) {
    return new String(in.getSized(), StandardCharsets.UTF_8);
  }
}
