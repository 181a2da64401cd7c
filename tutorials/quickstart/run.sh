#!/usr/bin/env bash
# Builds rbfmap, maps a known field between two meshes of a curved surface, and prints the error.
# Usage: run.sh [FOLDER [OPTION]...], with options for "rbfmap map".
# With RBFMAP=/path/to/rbfmap, that executable is used and nothing is built.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
folder=$(realpath -m "${1:-$root/build/quickstart}")

if [[ -z ${RBFMAP:-} ]]; then
  RBFMAP_PRESET=quickstart "$root/config/build.sh" rbfmap_cli
  RBFMAP=$root/build/release/bin/rbfmap
fi

export LC_ALL=C # some awks write the locale's decimal comma
mkdir -p "$folder"
awk -v columns=50 -v rows=40 -v field=temperature -f "$here/surface.awk" >"$folder/source.vtk"
awk -v columns=43 -v rows=57 -v field=exact -f "$here/surface.awk" >"$folder/target.vtk"

"$RBFMAP" map "$folder/source.vtk" "$folder/target.vtk" -o "$folder/result.vtk" "${@:2}"

awk -v limit=1e-4 -f "$here/error.awk" "$folder/result.vtk"
echo "The result is in $folder/result.vtk, which ParaView opens."
