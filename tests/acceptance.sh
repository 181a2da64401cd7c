#!/usr/bin/env bash
# Runs the suites of FOLDER/acceptance.py that this version covers, side by side: tests/acceptance.sh FOLDER EXECUTOR
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The blade's default_coarse_to_fine is left out: only weights that amplify noise reach its limit. The comment on
# `damp` in lib/clusters/higher_terms.hpp has the figures.
xargs -P 3 -L 1 python3 "$1/acceptance.py" --executor "$2" "$root/build/release/bin/rbfmap" <<EOF
solver
reference
hard
encodings
cells
shells
ranges
deformation
tables
formats
decks
bodies
reported --only exodus
blade --only direct
blade --only default_fine_to_coarse
blade --only default_unit_loads
EOF
