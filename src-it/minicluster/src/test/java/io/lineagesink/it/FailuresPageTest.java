package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class FailuresPageTest {
  @Test
  void everyTestThatThePageNamesExists() throws IOException {
    String page = Files.readString(Path.of("../../docs/failures.md"));

    assertThat(Pattern.compile("`(\\w+IT)#(\\w+)`").matcher(page).results())
        .isNotEmpty()
        .allSatisfy(
            test ->
                assertThat(Class.forName("io.lineagesink.it." + test.group(1)).getDeclaredMethods())
                    .extracting(Method::getName)
                    .contains(test.group(2)));
  }
}
