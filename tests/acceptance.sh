#!/usr/bin/env bash
# Runs the suites of FOLDER/acceptance.py that this version covers: tests/acceptance.sh FOLDER EXECUTOR
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
accept=(python3 "$1/acceptance.py" "$root/build/release/bin/rbfmap" --executor "$2")

# The reference cases of rbf-global-iterative are left out, since that method does not exist yet.
jobs=()
for selection in "reference --only direct_" "reference --only nearest-neighbor_" "reference --only scipy_" \
  blade hard; do
  read -ra arguments <<<"$selection"
  "${accept[@]}" "${arguments[@]}" &
  jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do
  wait "$job" || status=1
done
exit $status
