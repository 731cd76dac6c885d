package io.lineagesink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lineagesink.cli.internal.command.Tool;
import io.lineagesink.cli.internal.output.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** What one run of the tool printed and returned. */
record Outcome(int status, String out, String err) {
  /** Runs the tool in this JVM. */
  static Outcome of(List<String> args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false);
    int status = Tool.run(terminal, args.toArray(String[]::new));
    return new Outcome(status, out.toString(), err.toString());
  }

  static Outcome of(String... args) {
    return of(List.of(args));
  }

  Outcome exits(int expected) {
    assertThat(status).as("the status after%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  Outcome says(String... parts) {
    assertThat(out).contains(parts);
    return this;
  }

  /** Asserts status 2, and one line on standard error. */
  Outcome fails(String... parts) {
    exits(2);
    assertThat(err).startsWith("error: ").hasLineCount(1);
    Arrays.stream(parts).forEach(assertThat(err)::contains);
    return this;
  }

  JsonNode json() {
    try {
      return new ObjectMapper().readTree(out);
    } catch (IOException e) {
      throw new UncheckedIOException(out + err, e);
    }
  }

  /** The JSON of the only table. */
  JsonNode table() {
    assertThat(json().get("tables")).hasSize(1);
    return json().at("/tables/0");
  }

  List<String> findings() {
    return table().get("findings").findValuesAsText("kind");
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }
}
