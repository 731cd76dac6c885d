/** What the benchmarks run on: a cluster, jobs fed on demand, and a catalog that counts. */
package io.lineagesink.bench.rig;
