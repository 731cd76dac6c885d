/**
 * Stamps, receipts, the ancestor walk and the decision. Pure: no Flink, no I/O, no clock. Not a
 * public interface.
 */
package io.lineagesink.internal.protocol;
