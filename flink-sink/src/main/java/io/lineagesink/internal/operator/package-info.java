/** The Flink operator: aggregator, state codec, metrics. Not a public interface. */
package io.lineagesink.internal.operator;
