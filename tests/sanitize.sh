#!/usr/bin/env bash
# Runs the library's suites on the CPU under AddressSanitizer and UndefinedBehaviorSanitizer: tests/sanitize.sh [all]
#
# Without `all` it builds only the reliability tests, which reach every method and constraint and the paths of failure.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

targets=(rbfmap_reliability_tests)
suites='random_geometry|shortage|unkind'
if [[ ${1:-} == all ]]; then
  targets+=(rbfmap_tests)
  suites='[a-z_]+'
elif (($#)); then
  echo "Unknown argument \"$1\"; give \"all\" or nothing." >&2
  exit 2
fi

cmake --preset sanitize -DRBFMAP_MPI=OFF -DRBFMAP_PYTHON=OFF
cmake --build --preset sanitize -j "$(nproc)" --target "${targets[@]}"
echo "-- built at $SECONDS s"
# LeakSanitizer crashes on its own guess at the thread-local storage of a library that dlopen has loaded.
ASAN_OPTIONS=intercept_tls_get_addr=0 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 UBSAN_OPTIONS=print_stacktrace=1 \
  ctest --preset sanitize -j "$(nproc)" --no-tests=error -L cpu -R "^($suites)\.cpu$"
