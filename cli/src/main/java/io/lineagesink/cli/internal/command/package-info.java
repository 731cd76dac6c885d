/** The command line: options, help and exit statuses. */
package io.lineagesink.cli.internal.command;
