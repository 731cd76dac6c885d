/** The committer: attempts, retries, tables in parallel. No Flink. Not a public interface. */
package io.lineagesink.internal.commit;
