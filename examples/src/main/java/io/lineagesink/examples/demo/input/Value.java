package io.lineagesink.examples.demo.input;

/**
 * The value of a top-level key.
 *
 * @param text a string's content; of anything else, the JSON as the line has it
 */
record Value(Kind kind, String text) {
  enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    /** A string, an object or an array. */
    TEXT
  }
}
