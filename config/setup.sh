# Sourced by the scripts that build rbfmap. It installs the packages that are missing, on Debian and Ubuntu, and
# defines rbfmap_root and rbfmap_build.
# shellcheck shell=bash

rbfmap_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

rbfmap_install() {
  local as_root=()
  echo "Missing packages: $*" >&2
  if ! command -v apt-get >/dev/null; then
    echo "Install this system's equivalents of these Debian packages, then run this script again." >&2
    return 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Installs each package unless its witness exists. Arguments are PACKAGE:COMMAND or PACKAGE:HEADER.
rbfmap_require() {
  local entry witness missing=()
  for entry in "$@"; do
    witness=${entry#*:}
    command -v "$witness" >/dev/null || [[ -e /usr/include/$witness || -e /usr/local/include/$witness ]] ||
      compgen -G "/usr/include/*-linux-gnu/$witness" >/dev/null || missing+=("${entry%%:*}")
  done
  ((${#missing[@]} == 0)) || rbfmap_install "${missing[@]}"
}

# Configures build/release and builds the given targets, or all; with the CUDA module if nvcc is found.
# RBFMAP_CMAKE_ARGS adds arguments to the configuration.
rbfmap_build() {
  local extra
  read -ra extra <<<"${RBFMAP_CMAKE_ARGS:-}"
  (cd "$rbfmap_root" && cmake --preset release "${extra[@]}" &&
    cmake --build --preset release -j "$(nproc)" ${1:+--target "$@"})
}

rbfmap_require g++:g++ cmake:cmake ninja-build:ninja python3:python3 libeigen3-dev:eigen3/Eigen/Core \
  libopenblas-dev:openblas_config.h liblapacke-dev:lapacke.h libyaml-cpp-dev:yaml-cpp/yaml.h libfmt-dev:fmt/format.h \
  libcli11-dev:CLI/CLI.hpp libexpat1-dev:expat.h zlib1g-dev:zlib.h liblz4-dev:lz4.h \
  nlohmann-json3-dev:nlohmann/json.hpp libboost-dev:boost/test/included/unit_test.hpp

# The toolkit's installers leave nvcc off the PATH.
if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi
