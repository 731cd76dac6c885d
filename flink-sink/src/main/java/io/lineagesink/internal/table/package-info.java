/** Reading a table, preparing a commit, and sending it. No Flink. Not a public interface. */
package io.lineagesink.internal.table;
