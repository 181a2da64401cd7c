#!/usr/bin/env bash
# Runs an accuracy study on generated meshes, or on two mesh files.
# Usage: run.sh [FOLDER [SOURCE TARGET]]
# With RBFMAP=/path/to/rbfmap, that executable is used and nothing is built.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
if (($# == 2 || $# > 3)); then
  echo "Usage: $0 [FOLDER [SOURCE TARGET]]" >&2
  exit 2
fi
folder=$(realpath -m "${1:-$root/build/study}")

if [[ -z ${RBFMAP:-} ]]; then
  RBFMAP_PRESET=quickstart "$root/config/build.sh" rbfmap_cli
  RBFMAP=$root/build/release/bin/rbfmap
fi

study=$here/study.yaml
if (($# == 3)); then
  # A path in YAML's single quotes, and then safe for sed.
  quoted() { realpath -e -- "$1" | sed -e "s/'/''/g; s/.*/'&'/" -e 's/[\\&|]/\\&/g'; }
  source=$(quoted "$2")
  target=$(quoted "$3")
  study=$(mktemp --suffix=.yaml)
  trap 'rm -f "$study"' EXIT
  sed -e "s|: source\.vtk,|: $source,|; s|: source\.vtk}|: $source}|" \
    -e "s|: target\.vtk,|: $target,|; s|: target\.vtk}|: $target}|" "$here/files.yaml" >"$study"
fi

"$RBFMAP" study "$study" -o "$folder"
echo "Open $folder/report.html in a browser, and the files in $folder/fields in ParaView."
