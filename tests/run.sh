#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../config/setup.sh"

rbfmap_build
cd "$rbfmap_root"
ctest --preset release "$@"
