package io.lineagesink.examples.demo.input;

/** The user's file or arguments cannot be used. The message says where and why. */
public final class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    super(message);
  }
}
