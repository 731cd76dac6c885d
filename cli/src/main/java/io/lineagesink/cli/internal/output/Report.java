package io.lineagesink.cli.internal.output;

/** A command's result. Implementations are records, whose components are the JSON. */
public interface Report {
  int CLEAN = 0;
  int ATTENTION = 1;
  int ERROR = 2;

  void print(Terminal terminal);

  default int exitStatus() {
    return CLEAN;
  }
}
