#!/usr/bin/env bash
# Installs the missing packages, and builds the given targets, or all, into build/release: tests/build.sh [TARGET...]
# The CUDA module is built if nvcc is found. RBFMAP_CMAKE_ARGS adds arguments to the configuration.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tests/install-packages.sh config/packages.txt
PATH=$PATH:/usr/local/cuda/bin # the toolkit's installers leave nvcc off the PATH
read -ra extra <<<"${RBFMAP_CMAKE_ARGS:-}"
cmake --preset release "${extra[@]}"
cmake --build --preset release -j "$(nproc)" ${1:+--target "$@"}
