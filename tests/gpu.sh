#!/usr/bin/env bash
# Everything that needs a GPU, in one call: tests/gpu.sh [STEP]...
#
#   build              for this machine's GPU and for Turing's, and without installing anything
#   test               the suites on the GPU; a missing GPU is a failure
#   turing[=PATTERN]   the same, or those that match, with the code for GPUs before Ampere
#   sanitize[=TOOL]    the same under compute-sanitizer's memcheck, or a few small ones under racecheck or initcheck
#   memcheck=A,B       only these suites under memcheck, by their names in ctest without .cuda
#   accept=FOLDER      the suites of FOLDER/acceptance.py on the GPU
#   bench[=A,B]        all benchmarks, or those named
#   scaling[=WORKLOAD] a distributed mapping on one rank and on one per core
#   plot[=FILE]        error against time beside SciPy and CuPy, into docs/pictures/frontier.svg
#
# Without a step it builds, tests both codes, sanitizes and benchmarks. It goes on after a failed step, except a failed build.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
PATH=$PATH:/usr/local/cuda/bin
bin=build/release/bin
# Suites that load no library of NVIDIA's, CuPy or PyTorch, which cannot run from PTX alone.
without_vendors='^(overlaps|precision|shapes|spatial|python.(components|shape_functions))[.]'

gpu_architecture() { nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sed -n '1s/[.]//p'; }

memcheck() {
  local start=$SECONDS provoked=nothing output status=0 errors
  # Some tests ask for more memory than there is, or reset the GPU. Only the calls that then must fail may do so.
  [[ $1 == moving || $1 == shortage || $1 == mpi.2 ]] &&
    provoked='Program hit cudaErrorMemoryAllocation .* call to (cudaMalloc|cudaGetLastError)[.]'
  [[ $1 == gpu_host ]] && provoked='Program hit CUDA_ERROR_CONTEXT_IS_DESTROYED .* call to cuCtxGetId[.]'
  # A backtrace of the host would keep Python's objects alive.
  output=$(RBFMAP_TEST_MEMCHECK=1 compute-sanitizer --target-processes all --show-backtrace device --print-limit 0 \
    ctest --preset release --no-tests=error --timeout 3600 -R "^$1[.]cuda$" 2>&1) || status=1
  errors=$(sed -n 's/.*ERROR SUMMARY: \([0-9]*\) error.*/\1/p' <<<"$output")
  [[ $errors == "$(grep -cE "^=+ $provoked" <<<"$output")" ]] || status=1
  ((status == 0)) || grep -vE "^=+ ($provoked| *$)" <<<"$output"
  echo "$1: exit status $status after $((SECONDS - start)) s; ${errors:-no count of} errors, provoked ones included"
  return $status
}

run_step() {
  local value= extra=() suite failed=0
  [[ $1 == *=* ]] && value=${1#*=}
  case ${1%%=*} in
  build)
    read -ra extra <<<"${RBFMAP_CMAKE_ARGS:-}"
    cmake --preset release -DRBFMAP_CUDA=ON -DRBFMAP_PYTHON=ON -DCMAKE_CUDA_ARCHITECTURES="$(gpu_architecture)-real;75-virtual" "${extra[@]}" &&
      cmake --build --preset release -j "$(nproc)" || exit
    ;;
  test) RBFMAP_EXECUTOR=cuda $bin/rbfmap_tests --run_test=basis && ctest --preset release -L cuda -j 4 ;;
  turing)
    # The driver then passes over the machine code. The first run leaves its own in the driver's cache.
    CUDA_FORCE_PTX_JIT=1 RBFMAP_EXECUTOR=cuda $bin/rbfmap_tests \
      --run_test='kernel_tour:!kernel_tour/direct,iterative,fast_sums_and_gradients' &&
      CUDA_FORCE_PTX_JIT=1 ctest --preset release -L cuda -R "${value:-$without_vendors}" -j 4 --timeout 1800
    ;;
  sanitize)
    if [[ ${value:-memcheck} == memcheck ]]; then
      run_step memcheck
    else # the other tools are far slower
      # racecheck also reports writes within cuSPARSE's own product, which are not ours to judge.
      [[ $value == racecheck ]] && extra=(--kernel-name-exclude kns=cusparse)
      RBFMAP_EXECUTOR=cuda compute-sanitizer --tool "$value" --error-exitcode 1 "${extra[@]}" \
        $bin/rbfmap_tests --run_test=kernel_tour --log_level=test_suite
    fi
    ;;
  memcheck)
    [[ $value ]] || value=$(ctest --preset release -N -L cuda | sed -n 's/.*: \(.*\)[.]cuda$/\1/p')
    # One at a time, since processes that share a GPU slow each other severalfold under the sanitizer.
    for suite in ${value//,/ }; do memcheck "$suite" || failed=1; done
    return $failed
    ;;
  accept) tests/acceptance.sh "$value" cuda ;;
  bench) $bin/rbfmap_benchmark ${value//,/ } ;;
  scaling) for ranks in 1 "$(nproc)"; do mpirun --oversubscribe --bind-to core -n "$ranks" $bin/rbfmap_scaling ${value:+"$value"} || return; done ;;
  plot) PYTHONPATH=build/release/python python3 -B tests/benchmarks/frontier.py "${value:-docs/pictures/frontier.svg}" ;;
  *) echo "Unknown step \"$1\"; the steps are listed at the top of $0." >&2 && return 2 ;;
  esac
}

(($#)) || set -- build test turing sanitize bench
status=0
for step in "$@"; do
  run_step "$step" || { status=1 && echo "FAILED: $step"; }
  echo "-- $step ended at $SECONDS s"
done
exit $status
