/** The codecs of state, receipts and files. Not a public interface. */
package io.lineagesink.internal.format;
