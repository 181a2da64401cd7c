#!/usr/bin/env bash
# Builds libmatern.so against an installed rbfmap, maps the quickstart's field with it, and prints the error.
# Usage: run.sh [FOLDER]. RBFMAP names the executable; with MATERN=/path/to/libmatern.so, nothing is built.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
folder=$(realpath -m "${1:-build/custom-basis}")
mkdir -p "$folder"
if [[ -n ${MATERN:-} ]]; then
  cp "$MATERN" "$folder/libmatern.so"
else
  cmake -S "$here" -B "$folder" -DCMAKE_BUILD_TYPE=Release
  cmake --build "$folder"
fi
cp "$here/mapping.yaml" "$folder"

RBFMAP=${RBFMAP:-rbfmap} "$here/../quickstart/run.sh" "$folder" --config "$folder/mapping.yaml"
