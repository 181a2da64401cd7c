#!/usr/bin/env bash
# Compiles and runs the C and plugin examples of a manual as they stand: manual_examples.sh DOCS INCLUDE LIBRARY
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
docs=$1 include=$2 library=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The guide's example comes first, since the reference's goes on with its meshes.
find "$docs" -name library.md -print0 | sort -z |
  xargs -0 awk '/^```/ { inside = $0 == "```c"; next } inside && !/^#include/' >examples.inc
printf 'library: %s\nmappings:\n  forces: {constraint: conservative}\n' "$library" >mapping.yaml
"${CC:-cc}" -Wall -Wextra -Werror -I. -I"$include" "$here/manual_examples.c" "$library" -Wl,-rpath,"${library%/*}" \
  -ldl -lm -o examples
./examples
