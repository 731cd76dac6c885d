#!/usr/bin/env bash
# Runs the benchmarks of docs/performance.md, each in a JVM of its own.
#   src-it/bench.sh            all of them, and then the chart
#   src-it/bench.sh NAME...    the named ones; "chart" draws docs/performance.svg from the last runs
# BENCH_JVM adds JVM options, such as -XX:StartFlightRecording=filename=bench.jfr.
# With -Dbench.toy=true there, the benchmarks of commits and restores run small, as a check.
set -euo pipefail
cd "$(dirname "$0")/.."

all=(commit catalogs checkpoint slow isolation contention requests scan many hash upserts plain
  uploads memory restore restore-files state heap heap-iceberg soak audit chart)
[ $# -gt 0 ] || set -- "${all[@]}"
for name; do
  case " ${all[*]} " in
    *" $name "*) ;;
    *) printf 'Unknown benchmark: %q (one of: %s)\n' "$name" "${all[*]}" >&2; exit 2 ;;
  esac
done

target=src-it/bench/target
mvn -q -B -Dquick -Dmaven.test.skip -pl src-it/bench -am package dependency:build-classpath \
  -DincludeScope=runtime -Dmdep.outputFile=target/classpath >&2

mkdir -p "$target/tmp"
read -ra options <<<"${BENCH_JVM:-}"
for name; do
  if [ "$name" = audit ]; then src-it/bench/audit.sh; continue; fi
  case $name in
    soak) heap=512m ;;
    memory) heap=1g ;;
    heap*) heap=600m ;;
    *) heap=4g ;;
  esac
  java "-Xms$heap" "-Xmx$heap" -XX:+ExitOnOutOfMemoryError "-Djava.io.tmpdir=$PWD/$target/tmp" \
    ${options[@]+"${options[@]}"} \
    --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED \
    -cp "$target/classes:$(cat "$target/classpath")" io.lineagesink.bench.Bench \
    "$name" "$target/results" docs/performance.svg
done
