/** Connects to a catalog and reads one version of a table. */
package io.lineagesink.cli.internal.catalog;
