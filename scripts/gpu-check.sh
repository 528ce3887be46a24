#!/usr/bin/env bash
# Checks Mote on a real NVIDIA GPU, in at most ten minutes after the build. Results go to $OUT, or to ./gpu-check.
#   scripts/gpu-check.sh               build and check here
#   scripts/gpu-check.sh --bundle DIR  pack the check, for a machine with only the driver; there, run DIR/gpu-check.sh
#   scripts/gpu-check.sh --list BIN    using the programs in BIN, count the tests in each check; this needs no GPU
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
programs=(mote mote-tests mote-bench)

# bundle DIR: copies the programs, their libraries and this script into DIR.
bundle() {
  mkdir -p "$1/bin" "$1/lib"
  local program libc
  for program in "${programs[@]}"; do
    strip -o "$1/bin/$program" "$root/build/bin/$program"
  done
  # Include the C library and its loader, and the parts of glibc and X11 that the driver's libraries depend on.
  ldd "$1"/bin/* | grep -o '/[^ ]*\.so[^ ]*' | sort -u | xargs cp -L -t "$1/lib"
  libc=$(dirname "$(ldd "$1/bin/mote" | grep -o '/[^ ]*/libc\.so[^ ]*')")
  cp -L "$libc"/lib{dl.so.2,pthread.so.0,rt.so.1,Xext.so.6} "$1/lib"
  cp "$here/gpu-check.sh" "$1"
  echo "$1 is $(du -sm "$1" | cut -f1) MB. Run $1/gpu-check.sh on the machine with the GPU."
}

# Find the programs: in the folder given to --list, in the bundle that holds this script, or in a fresh build.
listing=false
if [[ $# == 2 && $1 == --list ]]; then
  listing=true
  run=()
  bin=$2
elif [[ -d $here/lib ]]; then
  run=("$here"/lib/ld-linux* --library-path "$here/lib:${LD_LIBRARY_PATH:-}")
  bin=$here/bin
else
  if (($#)) && [[ $# != 2 || $1 != --bundle ]]; then
    echo "usage: $0 [--bundle DIR | --list BIN]" >&2
    exit 2
  fi
  source "$here/common.sh"
  has_nvcc || { echo "The check needs nvcc, from the CUDA toolkit." >&2 && exit 1; }
  install_for_tests
  MOTE_CUDA=ON build test mote-tests
  if (($#)); then
    bundle "$2"
    exit
  fi
  run=()
  bin=$root/build/bin
fi

passed=0 failed=0 skipped=0 allowed=0
# check NAME SECONDS COMMAND...: runs a command under a time limit, logs its output, and counts a pass or a failure.
check() {
  local name=$1 seconds=$2 start=$SECONDS
  shift 2
  echo "== $name" >>"$out/log.txt"
  # GoogleTest exits with 0 when its filter matches nothing, so that case is detected from the output.
  if timeout --kill-after=2 "$seconds" "$@" >"$out/last.txt" 2>&1 && ! grep -q 'PASSED  ] 0 tests' "$out/last.txt"; then
    passed=$((passed + 1))
    echo "passed: $name ($((SECONDS - start)) s)"
  else
    failed=$((failed + 1))
    echo "FAILED: $name ($((SECONDS - start)) s of $seconds)"
    tail -n 30 "$out/last.txt"
  fi
  cat "$out/last.txt" >>"$out/log.txt"
  rm "$out/last.txt"
}

# list NAME SECONDS COUNT: prints one line for --list. A check with nothing to run counts as a failure.
list() {
  echo "$1: $3 in $2 s"
  allowed=$((allowed + $2))
  (($3 > 0)) || failed=$((failed + 1))
}

# run_tests NAME SECONDS FILTER [TOOL]: runs the matching tests, under a compute-sanitizer tool if one is named.
run_tests() {
  local command=("${run[@]}" "$bin/mote-tests" --gtest_brief=1 "--gtest_filter=$3")
  if $listing; then
    list "$1" "$2" "$("${command[@]}" --gtest_list_tests | grep -c '^  ')"
  elif (($# == 3)); then
    check "$1" "$2" "${command[@]}"
  elif command -v compute-sanitizer >/dev/null; then
    check "$1" "$2" compute-sanitizer --tool "$4" --error-exitcode 1 --target-processes all "${command[@]}"
  else
    skipped=$((skipped + 1))
    echo "skipped: $1, since compute-sanitizer is not installed"
  fi
}

# run_benchmarks NAME SECONDS FILTER: runs the matching benchmarks. Each group has its own time limit and output file,
# so a group that times out does not lose the results of the others.
run_benchmarks() {
  local command=("${run[@]}" "$bin/mote-bench" --benchmark_min_time=0.1 "--benchmark_filter=$3")
  if $listing; then
    list "$1" "$2" "$("${command[@]}" --benchmark_list_tests | wc -l)"
  else
    check "$1 benchmarks" "$2" "${command[@]}" "--benchmark_out=$out/$1.txt" --benchmark_out_format=console
    grep -s '/' "$out/$1.txt" || true
  fi
}

run_checks() {
  run_tests "conformance on cuda" 80 '*/cuda'
  run_benchmarks kernels 80 '^kernel/cuda/'
  run_tests "conformance on gl" 90 '*/gl'
  run_tests "memory of particles" 40 \
    '*AllTriggers*/cuda:*.AgreesWithTheCpu/cuda:*Tunnels/cuda:*Custom*/cuda:*Sprites*/cuda:*Crowded*/cuda' memcheck
  run_tests "memory of fluids" 40 '*Projection*/cuda:*FluidsAgree*/cuda:*Eddy*/cuda:*WaterHides*/cuda' memcheck
  run_tests "races in shared memory" 30 '*Crowded*/cuda:*LargeParticles*/cuda:*AllTriggers*/cuda:*FluidsAgree*/cuda' racecheck
  run_benchmarks steps 60 '^(floor/(cuda|gl)|step/(cuda|gl)/(ballistic|wells|curl))/(1048576|4194304|16777216)$|^systems/cuda/'
  run_benchmarks frames 60 \
    '^frame/(cuda|gl)/.*/(curl|crowd)/(4194304|65536)$|^frame/cuda/splat.*/curl/16777216$|^frame/cuda/auto/'
  run_benchmarks grids 30 '^grid/cuda/'
  run_benchmarks survey 40 '^survey/cuda/.*/100000/'
}

if $listing; then
  run_checks
  echo "$allowed s in all"
  exit $((failed != 0))
fi

out=${OUT:-$PWD/gpu-check}
mkdir -p "$out"
: >"$out/log.txt"
unset DISPLAY WAYLAND_DISPLAY
# Containers often have NVIDIA's EGL library but lack the vendor file that registers it, so write one.
if [[ -e /proc/driver/nvidia && -z ${__EGL_VENDOR_LIBRARY_FILENAMES:-} ]]; then
  export __EGL_VENDOR_LIBRARY_FILENAMES=${TMPDIR:-/tmp}/mote-nvidia-egl-$$.json
  echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' >"$__EGL_VENDOR_LIBRARY_FILENAMES"
  trap 'rm -f "$__EGL_VENDOR_LIBRARY_FILENAMES"' EXIT
fi

# Fail instead of skipping if a backend does not start, or if OpenGL is a software renderer.
export MOTE_REQUIRE=cpu,cuda,gl,hardware

timeout 10 "${run[@]}" "$bin/mote" info | tee "$out/info.txt"
if ! grep -q '^cuda  available' "$out/info.txt"; then
  echo "CUDA cannot run here, so nothing was checked." >&2
  exit 1
fi
check "interop under EGL" 1 grep '^cuda.*GL interop' "$out/info.txt"
check "a picture" 15 "${run[@]}" "$bin/mote" render wells -n 4M --backend cuda -o "$out/wells.png"
run_checks
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
