#!/usr/bin/env bash
# Runs the programs of an earlier release with build/release, which needs its Python package and its Fortran module:
# tests/compatibility.sh [COMMIT]. The default is version 0.2.0.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$root" archive "${1:-d2c525e}" | tar -x -C "$work"
cd "$work"
cmake --install "$root/build/release" --prefix "$work/new" >/dev/null
library=$(find "$work/new" -name librbfmap.so -print -quit)
export RBFMAP=$work/new/bin/rbfmap CMAKE_PREFIX_PATH=$work/new PYTHONPATH=$root/build/release/python

echo "== Programs that were built for an earlier C interface are refused"
printf 'library: %s\nmappings:\n  heat: {}\n  forces: {constraint: conservative}\n' "$library" >mapping.yaml
if ! grep -q rbfmap_create_v1 include/rbfmap/rbfmap.h; then
  cc -Iinclude tests/api/plugin_host.c -ldl -lm -o old_host
  grep -F 'api != NULL failed' <<<"$(./old_host mapping.yaml || true)"
  grep -E "undefined reference to .rbfmap_create'" <<<"$(LC_ALL=C cc -Iinclude tests/install/users/c/main.c "$library" 2>&1)"
fi

echo "== The manual's C and plugin examples"
"$root/tests/api/manual_examples.sh" "$work/docs" "$work/new/include" "$library"

echo "== C, C++ and Fortran projects"
for language in c cpp fortran; do
  cmake -S "tests/install/users/$language" -B "$language" -DWANTED=0.2 --no-warn-unused-cli >/dev/null
  cmake --build "$language" >/dev/null
  "$language/user"
done
cpp/loop

echo "== Configurations, tutorials and a study folder"
for file in config/example.yaml config/examples/*.yaml; do
  "$RBFMAP" check "$file" >/dev/null
done
# Version 0.2.0's script reads only FIELD arrays from a VTK file. A target's SCALARS now stay SCALARS.
cp "$root/tutorials/quickstart/error.awk" tutorials/quickstart
for tutorial in quickstart custom-basis; do
  "tutorials/$tutorial/run.sh" "$work/$tutorial" >/dev/null
done
for tutorial in fsi heat; do
  python3 -B "tutorials/$tutorial/$tutorial.py" "$work/$tutorial" >/dev/null
done
"$RBFMAP" study tests/study/format-1/study.yaml -o tests/study/format-1/out
echo "The programs of ${1:-d2c525e} work with $("$RBFMAP" --version)."
