/** What the benchmarks run on: a rig, jobs fed on demand, and a catalog that counts. */
package io.lineagesink.bench.rig;
