#!/usr/bin/env bash
# Runs the threaded tests under ThreadSanitizer. It cannot see into GNU's OpenMP, so LLVM's stands in, whose tool Archer
# tells it of each barrier. Debian has both in libomp-dev.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

archer=$(compgen -G '/usr/lib/llvm-*/lib/libarcher.so' | tail -1) || {
  echo "There is no libarcher.so. Install libomp-dev." >&2
  exit 1
}
cmake --preset threads -DRBFMAP_MPI=OFF -DRBFMAP_PYTHON=OFF
cmake --build build/threads -j "$(nproc)" --target rbfmap_reliability_tests
echo "-- built at $SECONDS s"
mkdir -p build/threads/openmp
ln -sf "$(dirname "$archer")/libomp.so" build/threads/openmp/libgomp.so.1
LD_LIBRARY_PATH=$PWD/build/threads/openmp OMP_TOOL_LIBRARIES=$archer OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 \
  TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1' RBFMAP_EXECUTOR=cpu \
  build/threads/bin/rbfmap_reliability_tests --run_test=threads
