package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The JSON is made of records, and scripts rely on it: a field may be added, but never changed. */
class JsonFieldsTest {
  private static final Map<String, String> ROOTS =
      Map.of(
          "read", "command.ReadCommand$Reports",
          "status", "writers.Status",
          "history", "writers.History",
          "audit", "audit.Audit",
          "write", "change.Result",
          "repair.plan", "change.Repair$Details",
          "rewind.plan", "change.Rewind$Details",
          "forget.plan", "change.Forget$Details");

  private final ObjectMapper mapper = new ObjectMapper();
  private final List<String> fields = new ArrayList<>();

  @Test
  void everyFieldKeepsItsNameAndType() throws Exception {
    for (Map.Entry<String, String> root : new TreeMap<>(ROOTS).entrySet()) {
      Class<?> type = Class.forName("io.lineagesink.cli.internal." + root.getValue());
      describe(root.getKey(), mapper.constructType(type));
    }
    assertThat(fields)
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Path.of("src/test/resources/json-fields.txt")));
  }

  private void describe(String path, JavaType type) {
    if (type.isContainerType()) {
      describe(path + (type.isMapLikeType() ? "{}" : "[]"), type.getContentType());
    } else if (type.isRecordType()) {
      BeanDescription record = mapper.getSerializationConfig().introspect(type);
      record
          .findProperties()
          .forEach(field -> describe(path + "." + field.getName(), field.getPrimaryType()));
    } else if (type.isEnumType()) {
      fields.add(path + ": " + mapper.valueToTree(type.getRawClass().getEnumConstants()));
    } else {
      fields.add(path + ": " + type.getRawClass().getSimpleName());
    }
  }
}
