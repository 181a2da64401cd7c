#!/usr/bin/env bash
# Fuzzes our parsers under ASan and UBSan. Usage: tests/fuzz/run.sh [SECONDS [TARGET...]]
# Without SECONDS, each target gets a fixed number of inputs, made from the seeds alone. With it, each gets that long
# and goes on from what earlier runs found. Needs clang++ and its runtime (libclang-rt-dev). JOBS limits the cores.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
jobs=${JOBS:-$(nproc)}
seconds=${1:-}
# Optimising takes longer than the short run does, but pays in a long one.
build=$root/build/fuzz${seconds:+-long}
targets=("${@:2}")
((${#targets[@]})) || targets=(csv dat npy vtk vtu vti vtm pvd inp bdf msh su2 stl frd configuration import formula study)

mkdir -p "$build"
{
  cmake -S "$root/tests/fuzz/program" -B "$build" -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_CXX_COMPILER_LAUNCHER= -DCMAKE_CXX_FLAGS="${seconds:+-O1}" && cmake --build "$build" -j "$jobs"
} >"$build/build.log" 2>&1 || {
  cat "$build/build.log"
  exit 1
}
echo "Built the fuzzer in $SECONDS s."

fuzz() {
  local target=$1 folder=$build/$1 length=(-max_total_time="$seconds")
  if [[ -z $seconds ]]; then
    length=(-runs=1000)
    rm -rf "$folder/corpus"
  fi
  mkdir -p "$folder/corpus"
  cd "$folder"
  case $target in
  vtk) cp -f "$root"/tests/cli/encodings/*.vtk corpus ;;
  vtu) cp -f "$root"/tests/cli/encodings/*.{vtu,vtp,pvtu} corpus && cp -f corpus/pieces_*.vtu . ;;
  vti | vtm | pvd | inp | bdf | msh | su2 | stl | frd)
    cp -f "$root"/tests/meshes/samples/*."$target" corpus && cp -f "$root"/tests/meshes/samples/grid.vti . ;;
  configuration) cp -f "$root"/config/example.yaml "$root"/config/examples/*.yaml corpus ;;
  import) cp -f "$root"/tutorials/precice/precice-config.xml corpus ;;
  esac
  [[ ! -d $root/tests/fuzz/seeds/$target ]] || cp -f "$root/tests/fuzz/seeds/$target"/* corpus
  if RBFMAP_FUZZ_TARGET=$target ASAN_OPTIONS=malloc_context_size=2 UBSAN_OPTIONS=print_stacktrace=1 \
    "$build/fuzzer" corpus "${length[@]}" -seed=1 \
    -max_len=8192 -timeout=10 -malloc_limit_mb=256 -rss_limit_mb=2048 -reload=0 \
    -dict="$root/tests/fuzz/words.dict" -artifact_prefix="$folder/" >log 2>&1; then
    echo "$target: $(tail -n 1 log)"
  else
    grep -v '^#[0-9]\|^rbfmap: warning' log | tail -n 60
    echo "$target: FAILED. To repeat it: cd $folder && RBFMAP_FUZZ_TARGET=$target ../fuzzer FILE"
    return 1
  fi
}
export -f fuzz
export root build seconds
printf '%s\n' "${targets[@]}" | xargs -P "$jobs" -n 1 bash -euc 'fuzz "$1"' fuzz
