#!/usr/bin/env bash
# Builds a wheel that holds the libraries it needs, into FOLDER: adapters/python/build-wheel.sh FOLDER
# It needs `pip install auditwheel patchelf`. CMAKE_ARGS adds arguments to the build.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
plain=$(mktemp -d)
trap 'rm -rf "$plain"' EXIT

python3 -m pip wheel --no-deps --wheel-dir "$plain" "$root"
# A solver passes communicators of its own MPI, so a second copy of MPI would be of no use.
python3 -m auditwheel repair --exclude 'libmpi*' --wheel-dir "${1:?Name a folder for the wheel.}" "$plain"/*.whl
