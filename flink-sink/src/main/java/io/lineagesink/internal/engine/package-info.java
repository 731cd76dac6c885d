/** Runs the actions of the lanes: threads, back-off, throttle. No Flink. Not a public interface. */
package io.lineagesink.internal.engine;
