package io.lineagesink;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;
import org.junit.jupiter.api.Test;

/**
 * A job that was built against a release keeps compiling, linking and meaning the same. Each line
 * of a listing is one promise, so an addition passes and any other change fails.
 */
class ReleasedApiTest {
  private static final String ROOT = "io.lineagesink";

  private final Set<String> lines = new TreeSet<>();

  @Test
  void everyPublicClassAndMemberIsKept() throws Exception {
    for (JavaClass imported :
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT)) {
      if (!imported.getName().contains(".internal.") && isExported(imported.reflect())) {
        describe(imported.reflect());
      }
    }
    assertKeeps("api.txt");
  }

  @Test
  void everyOptionKeepsItsKeyAndDefault() throws Exception {
    for (Field field : LineageOptions.class.getFields()) {
      if (field.get(null) instanceof ConfigOption<?> option) {
        lines.add(
            "%s: %s, default %s, %s"
                .formatted(
                    field.getName(),
                    option.key(),
                    option.defaultValue(),
                    LineageOptions.ALL.contains(option) ? "accepted" : "unknown to the builders"));
      }
    }
    ServiceLoader.load(Factory.class).stream()
        .filter(provider -> provider.type().getName().startsWith(ROOT))
        .forEach(
            provider ->
                lines.add(provider.type().getName() + ": " + provider.get().factoryIdentifier()));
    assertKeeps("options.txt");
  }

  private void assertKeeps(String listing) throws IOException {
    Files.write(Files.createDirectories(Path.of("target/released")).resolve(listing), lines);
    assertThat(Files.readAllLines(Path.of("src/test/resources/released", listing)))
        .isNotEmpty()
        .filteredOn(line -> !lines.contains(line))
        .as("released, but gone or changed")
        .isEmpty();
  }

  private void describe(Class<?> type) throws IllegalAccessException {
    String name = type.getName();
    lines.add(type.toGenericString());
    Stream.concat(
            Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
        .filter(parent -> parent != Object.class)
        .forEach(parent -> lines.add(name + " is a " + parent.getTypeName()));
    if (type.isInterface()) {
      // One line for all, because a further abstract method breaks every implementation.
      lines.add(
          name
              + " requires "
              + Stream.of(type.getMethods())
                  .filter(method -> Modifier.isAbstract(method.getModifiers()))
                  .map(method -> method.getName() + Arrays.toString(method.getParameterTypes()))
                  .sorted()
                  .toList());
    }
    Stream.of(type.getDeclaredConstructors())
        .filter(ReleasedApiTest::isExported)
        .forEach(constructor -> lines.add(constructor.toGenericString()));
    Stream.of(type.getDeclaredMethods())
        .filter(ReleasedApiTest::isExported)
        .map(Method::toGenericString)
        .forEach(lines::add);
    for (Field field : type.getDeclaredFields()) {
      // A constant is compiled into its users, and serialVersionUID into their stored jobs.
      boolean constant =
          Modifier.isStatic(field.getModifiers())
              && (field.getType().isPrimitive() || field.getType() == String.class);
      if (isExported(field) || field.getName().equals("serialVersionUID")) {
        field.setAccessible(true);
        lines.add(field.toGenericString() + (constant ? " = " + field.get(null) : ""));
      }
    }
  }

  private static boolean isExported(Class<?> type) {
    return type == null
        || (isExported(type.getModifiers()) && isExported(type.getEnclosingClass()));
  }

  private static boolean isExported(Member member) {
    return !member.isSynthetic() && isExported(member.getModifiers());
  }

  private static boolean isExported(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
