/** The benchmarks of {@code docs/performance.md}, one class each. */
package io.lineagesink.bench;
