#!/usr/bin/env bash
# Runs a wheel in a root file system that has only Python and NumPy: tests/python/bare_root.sh WHEEL
set -euo pipefail
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
enter=(chroot)
((EUID == 0)) || enter=(unshare --map-root-user chroot)
if ! "${enter[@]}" / true; then
  echo "Skipped the bare root file system: this user cannot change the root."
  exit 0
fi
bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT

python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
library=$("$python" -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
mkdir -p "$bare/tmp" "$bare/dev" "$bare$library"
tar -C "$library" -ch --exclude={site-packages,test,config-*,__pycache__} . | tar -C "$bare$library" -x
python3 -m pip install --quiet --target "$bare/packages" numpy
# The libraries that Python and NumPy load, and no others.
find "$python" "$library/lib-dynload" "$bare/packages" -type f \( -name '*.so*' -o -path "$python" \) -exec ldd {} + 2>/dev/null |
  grep -oP '\s\K/\S+(?= \()' | grep -vF "$bare" | sort -u | xargs cp -L --parents -t "$bare" "$python" || true
python3 -m pip install --quiet --no-deps --target "$bare/packages" --upgrade "$1"
cp -r "$tests"/{python,meshes} "$bare"

run() { PYTHONPATH=/packages:/python "${enter[@]}" "$bare" "$python" -B "$@"; }
run /python/test_mapping.py --quiet
run /meshes/test_samples.py --quiet
# Without /proc, the loader must be told where the command lies.
LD_ORIGIN_PATH=/packages/rbfmap/bin run -m rbfmap map /meshes/samples/grid.vti /meshes/samples/square.su2 -o /tmp/out.csv
echo "The wheel works where there is only Python."
