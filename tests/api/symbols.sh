#!/usr/bin/env bash
# Compares what a library exports with symbols.txt. A C function leaves that list only with a new SOVERSION.
set -euo pipefail
nm --dynamic --defined-only --demangle --format=just-symbols "$1" | sed 's/\[abi:cxx11\]//; s/(.*//' | LC_ALL=C sort -u |
  diff "$(dirname "${BASH_SOURCE[0]}")/symbols.txt" -
