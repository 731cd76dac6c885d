/** Everything that reaches the terminal passes here, to be escaped and cleared of secrets. */
package io.lineagesink.cli.internal.output;
