package io.lineagesink.cli.internal.command;

import io.lineagesink.cli.internal.output.ToolException;
import picocli.CommandLine.Option;

/** The option of the commands that read manifests. */
final class Threads {
  static final int DEFAULT = 8;
  private static final int MAX = 256;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "How many files to read or look for at a time, from 1 to 256. Default: 8.")
  int count = DEFAULT;

  int checked() {
    if (count < 1 || count > MAX) {
      throw new ToolException("Invalid --threads: " + count + " (must be from 1 to " + MAX + ")");
    }
    return count;
  }
}
