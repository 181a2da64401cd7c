#!/usr/bin/env bash
# Runs the suites of FOLDER/acceptance.py that this version covers, side by side: tests/acceptance.sh FOLDER EXECUTOR
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

printf '%s\n' reference blade hard encodings |
  xargs -P 3 -I SUITE python3 "$1/acceptance.py" "$root/build/release/bin/rbfmap" SUITE --executor "$2"
