/** Who wrote what, from snapshot summaries and receipts alone. Nothing here reads a file. */
package io.lineagesink.cli.internal.writers;
