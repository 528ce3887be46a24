#!/usr/bin/env bash
# Checks Mote on a real NVIDIA GPU, in under five minutes once it is built. Results go to $OUT, or ./gpu-check.
#   scripts/gpu-check.sh               build and check here
#   scripts/gpu-check.sh --bundle DIR  pack the check, for a machine with only the driver; there, run DIR/gpu-check.sh
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
programs=(mote mote-tests mote-bench)

bundle() {
  mkdir -p "$1/bin" "$1/lib"
  local program libc
  for program in "${programs[@]}"; do
    strip -o "$1/bin/$program" "$root/build/bin/$program"
  done
  # The C library and its loader come too, with the parts of it and of X11 that the driver's libraries ask for.
  ldd "$1"/bin/* | grep -o '/[^ ]*\.so[^ ]*' | sort -u | xargs cp -L -t "$1/lib"
  libc=$(dirname "$(ldd "$1/bin/mote" | grep -o '/[^ ]*/libc\.so[^ ]*')")
  cp -L "$libc"/lib{dl.so.2,pthread.so.0,rt.so.1,Xext.so.6} "$1/lib"
  cp "$here/gpu-check.sh" "$1"
  echo "$1 is $(du -sm "$1" | cut -f1) MB. Run $1/gpu-check.sh on the machine with the GPU."
}

if [[ -d $here/lib ]]; then
  run=("$here"/lib/ld-linux* --library-path "$here/lib:${LD_LIBRARY_PATH:-}")
  bin=$here/bin
else
  if (($#)) && [[ $# != 2 || $1 != --bundle ]]; then
    echo "usage: $0 [--bundle DIR]" >&2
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

out=${OUT:-$PWD/gpu-check}
mkdir -p "$out"
: >"$out/log.txt"
unset DISPLAY WAYLAND_DISPLAY
# Containers often have the driver's EGL library without the file that announces it.
if [[ -e /proc/driver/nvidia && -z ${__EGL_VENDOR_LIBRARY_FILENAMES:-} ]]; then
  export __EGL_VENDOR_LIBRARY_FILENAMES=${TMPDIR:-/tmp}/mote-nvidia-egl-$$.json
  echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' >"$__EGL_VENDOR_LIBRARY_FILENAMES"
  trap 'rm -f "$__EGL_VENDOR_LIBRARY_FILENAMES"' EXIT
fi

passed=0 failed=0 skipped=0
# check NAME SECONDS COMMAND...
check() {
  local name=$1 seconds=$2 start=$SECONDS
  shift 2
  echo "== $name" >>"$out/log.txt"
  if timeout --kill-after=2 "$seconds" "$@" >"$out/last.txt" 2>&1; then
    passed=$((passed + 1))
    echo "passed: $name ($((SECONDS - start)) s)"
  else
    failed=$((failed + 1))
    echo "FAILED: $name"
    tail -n 30 "$out/last.txt"
  fi
  cat "$out/last.txt" >>"$out/log.txt"
  rm "$out/last.txt"
}

timeout 10 "${run[@]}" "$bin/mote" info | tee "$out/info.txt"
if ! grep -q '^cuda  available' "$out/info.txt"; then
  echo "CUDA cannot run here, so nothing was checked." >&2
  exit 1
fi
tests=("${run[@]}" "$bin/mote-tests" --gtest_brief=1)
check "interop under EGL" 5 grep '^cuda.*GL interop' "$out/info.txt"
check "conformance on cuda" 55 "${tests[@]}" '--gtest_filter=*/cuda'
check "conformance on gl" 75 "${tests[@]}" '--gtest_filter=*/gl'
if command -v compute-sanitizer >/dev/null; then
  check "compute-sanitizer" 40 compute-sanitizer --error-exitcode 1 --target-processes all "${tests[@]}" \
    '--gtest_filter=*AllTriggers*/cuda:*AgreesWithTheCpu/cuda:*Tunnels/cuda:*Custom*/cuda:*Sprites*/cuda:*Crowded*/cuda'
else
  skipped=1
  echo "skipped: compute-sanitizer, which is not installed"
fi
check "benchmarks" 85 "${run[@]}" "$bin/mote-bench" --benchmark_min_time=0.1 "--benchmark_out=$out/benchmarks.txt" \
  --benchmark_out_format=console \
  '--benchmark_filter=^(floor|step)/(cuda|gl)/((ballistic|wells|curl)/)?[0-9]{7}$|^step/cuda/|^frame/(cuda|gl)/.*/(curl|crowd)/(4194304|65536)$|^(fluid|grid|survey)/cuda/'
check "a picture" 15 "${run[@]}" "$bin/mote" render wells -n 4M --backend cuda -o "$out/wells.png"
cat "$out/benchmarks.txt" || true
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
