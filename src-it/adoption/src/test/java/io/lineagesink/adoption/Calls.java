package io.lineagesink.adoption;

import java.beans.Expression;

/** A chain of calls on a builder of either {@link Maker}. */
record Calls(Object target) {
  Calls call(String method, Object... arguments) {
    try {
      return new Calls(new Expression(target, method, arguments).getValue());
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("Cannot call " + method + " on " + target, e);
    }
  }

  Calls set(String key, String value) {
    return call("set", key, value);
  }

  void append() {
    call("append");
  }
}
