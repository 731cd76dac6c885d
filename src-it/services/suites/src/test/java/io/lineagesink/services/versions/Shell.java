package io.lineagesink.services.versions;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.Child;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process with the packaged sink on one pair of versions, which runs jobs on command. */
final class Shell implements AutoCloseable {
  private final Child process;
  private int commands;

  /** The versions are written as "flink/iceberg", such as "2.1.1/1.11.0". */
  Shell(String versions) throws IOException {
    String flink = versions.substring(0, versions.lastIndexOf('.', versions.indexOf('/')));
    String iceberg = versions.substring(versions.indexOf('/') + 1);
    process =
        Child.java(
            Build.workDirectory("flink-" + flink + "-iceberg-" + iceberg).resolve("shell.log"),
            Build.classPath(
                "flink-" + flink,
                Build.icebergRuntime(flink, iceberg),
                Build.userJar(),
                Build.fileIoJar()),
            "io.lineagesink.services.jobs.JobShell");
  }

  String ask(String... words) throws Exception {
    commands++;
    Pattern pattern = Pattern.compile("reply " + commands + " (.*)\n");
    process.send(String.join("\t", words));
    process.await("it answers " + words[0], () -> pattern.matcher(process.output()).find());
    Matcher reply = pattern.matcher(process.output());
    return reply.results().findFirst().orElseThrow().group(1);
  }

  @Override
  public void close() {
    process.close();
  }
}
