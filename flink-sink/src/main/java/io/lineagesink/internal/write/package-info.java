/** The way of a row from the sink's input to a file: checking, routing, buffering and encoding. */
package io.lineagesink.internal.write;
