#!/usr/bin/env bash
# Times the tool's audit in a 512 MB heap, on one table as it grows to a million files.
# Arguments replace the sizes, which must ascend in steps of 2,500 files.
set -euo pipefail
cd "$(dirname "$0")/../.."
[ $# -gt 0 ] || set -- 2500 250000 500000 1000000

mvn -q -B -Dquick -DskipTests -pl cli -am package >&2
jar=cli/target/lineage-cli.jar
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

# Prints one row, and fails unless the tool exits with the given status and says the given text.
measure() {
  local files=$1 expected=$2 says=$3 status=0 TIMEFORMAT='%R %U %S' wall user system
  shift 3
  { time java -Xmx512m -jar "$jar" "$@" db.t --catalog type=hadoop \
    --catalog "warehouse=$dir" >"$dir/out" 2>&1; } 2>"$dir/time" || status=$?
  if [ "$status" != "$expected" ] || ! tr -d , <"$dir/out" | grep -qF "$says"; then
    cat "$dir/out" >&2
    echo "Expected status $expected and \"$says\"" >&2
    exit 1
  fi
  read -r wall user system <"$dir/time"
  awk -v f="$files" -v c="$*" -v w="$wall" -v u="$user" -v s="$system" \
    'BEGIN { printf "%9d  %-22s %7.1f %7.1f\n", f, c, w, u + s }'
}

printf '%9s  %-22s %7s %7s\n' files command 'wall s' 'CPU s'
for files; do
  java -cp "cli/target/test-classes:$jar" io.lineagesink.cli.AuditBenchTable "$dir" "$files"
  repeats=$(((files / 2500 + 50) / 100))
  found="$repeats finding"
  [ "$repeats" != 0 ] || found=clean
  measure "$files" $((repeats > 0)) "$found" audit --listings-only
  measure "$files" $((repeats > 0)) "$found" audit
done
if [ "$repeats" != 0 ]; then
  measure "$files" 0 "remove $((repeats * 2500)) surplus listings" repair --apply
  measure "$files" 0 "clean ($files listings" audit --listings-only
fi
