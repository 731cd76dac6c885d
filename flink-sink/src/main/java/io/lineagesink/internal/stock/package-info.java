/**
 * Every use of a stock sink's internals, or of Flink's internal graph methods. Not a public
 * interface.
 */
package io.lineagesink.internal.stock;
