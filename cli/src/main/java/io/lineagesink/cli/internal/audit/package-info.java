/** Reads a branch's manifests, and says what is wrong with them. It opens no data file. */
package io.lineagesink.cli.internal.audit;
