#!/usr/bin/env bash
# Installs the missing packages, and builds the given targets, or all, into build/release: config/build.sh [TARGET...]
# RBFMAP_CMAKE_ARGS adds arguments to the configuration. The CUDA module is built if nvcc is found, or with
# RBFMAP_PRESET=quickstart, only if there is a GPU too.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

config/install-packages.sh config/packages.txt
PATH=$PATH:/usr/local/cuda/bin # the toolkit's installers leave nvcc off the PATH
preset=${RBFMAP_PRESET:-release}
read -ra extra <<<"${RBFMAP_CMAKE_ARGS:-}"
cmake --preset "$preset" "${extra[@]}"
cmake --build --preset "$preset" -j "$(nproc)" ${1:+--target "$@"}
