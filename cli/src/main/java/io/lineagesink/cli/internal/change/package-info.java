/** The commands that write: each plans on one version of a table, and commits only against it. */
package io.lineagesink.cli.internal.change;
