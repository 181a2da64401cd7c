#!/usr/bin/env bash
# Installs the committed tree in two ways, as a wheel and with `pip install git+file://...`, each into a virtual
# environment outside the checkout, and runs mappings there. pip downloads the build tools and NumPy.
#
# CMAKE_ARGS adds arguments to both builds. They are for the CPU only, unless RBFMAP_CUDA is ON. With ccache, the
# library is compiled once, or not at all after a build of the release preset with the same flags.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

unset PYTHONPATH
cuda=${RBFMAP_CUDA:-OFF}
export CMAKE_ARGS="-DRBFMAP_CUDA=$cuda ${CMAKE_ARGS:-}" PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 TMPDIR=$work
if command -v ccache >/dev/null; then
  # ccache then sees the same compiler and the same relative paths as in build/release.
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work SKBUILD_BUILD_DIR=build/wheel CXX=${CXX:-c++}
fi

# Checks the package in a virtual environment, by the tests that need neither the build folder nor a GPU.
check() {
  local package
  package=$("$1/bin/python" -c 'import rbfmap; print(rbfmap.__path__[0])')
  [[ $package == "$work/$1/"* ]]
  ldd "$package"/_core.*.so | grep -F "$package/librbfmap.so" >/dev/null
  [[ $cuda == OFF || -f $package/librbfmap_cuda.so ]]
  if command -v mpicxx >/dev/null && [[ $CMAKE_ARGS != *RBFMAP_MPI=OFF* ]]; then
    ldd "$package/librbfmap_mpi.so" | grep -F "$package/librbfmap.so" >/dev/null
  fi
  "$1/bin/python" -c 'import importlib.metadata as m, rbfmap; assert m.version("rbfmap") == rbfmap.__version__'
  for suite in package mapping; do
    "$1/bin/python" -B "$root/tests/python/test_$suite.py" --quiet
  done
}

git clone --quiet "$root" source
python3 -m venv from-wheel
python3 -m venv tools
tools/bin/pip install auditwheel patchelf
PATH=$work/tools/bin:$PATH source/adapters/python/build-wheel.sh dist
rm -rf source
"$root/tests/python/bare_root.sh" dist/rbfmap-*.whl
from-wheel/bin/pip install dist/rbfmap-*.whl
mv from-wheel moved
check moved
echo "The wheel $(basename dist/*.whl) works, also after its environment has moved."

python3 -m venv from-git
from-git/bin/pip install "git+file://$root"
check from-git
RBFMAP=$work/from-git/bin/rbfmap "$root/tutorials/quickstart/run.sh" quickstart
echo "pip install git+file://... works, and so does its rbfmap command."
