#!/usr/bin/env bash
# Loses a commit's response, restores the job, and counts the rows. See docs/demo.md or --help.
set -euo pipefail

script=${BASH_SOURCE[0]}
while [[ -L $script ]]; do
  target=$(readlink -- "$script")
  [[ $target == /* ]] && script=$target || script=$(dirname -- "$script")/$target
done

exec bash "$(dirname -- "$script")/run.sh" demo.Demo "$@"
