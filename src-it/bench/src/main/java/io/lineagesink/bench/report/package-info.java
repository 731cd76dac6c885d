/** Measured figures, and how they are printed, kept and drawn. */
package io.lineagesink.bench.report;
