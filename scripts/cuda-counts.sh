#!/usr/bin/env bash
# Prints the CUDA costs that can be counted without a GPU: each kernel's registers, and the work in one steady-state
# frame of each preset and survey effect, found by interpreting the PTX. Any arguments (presets, effect files and
# --kernels) are passed to mote-ptx-counts, and then only its report is printed.
set -euo pipefail
source "$(dirname "$0")/common.sh"

has_nvcc || { echo "The counts need nvcc, from the CUDA toolkit." >&2 && exit 1; }
install_for_tests
MOTE_CUDA=ON build test mote-ptx-counts
if (($#)); then
  exec "$root/build/bin/mote-ptx-counts" "$@"
fi

ptxas=$(dirname "$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$root/build/CMakeCache.txt")")/ptxas
printf '| Kernel | Registers on sm_90 | Bytes spilled |\n|---|---|---|\n'
for file in "$root"/build/cuda/nvcc/{step,splat,depths,fluid,transport,projection}.ptx; do
  "$ptxas" --verbose --gpu-name sm_90 "$file" --output-file /dev/null 2>&1 | c++filt |
    sed -E 's/\(anonymous namespace\):://; s/\w+:://g; s/\(FluidKernel\)//' |
    awk -F"[('] *(void )?" '/Compiling entry/ { name = $2 } { split($0, word, " ") } /spill stores/ { spilled = word[5] }
      /Used/ { print "| `" name "` | " word[5] " | " spilled " |" }'
done
echo
presets=("$root"/core/presets/*.toml)
presets=("${presets[@]##*/}")
"$root/build/bin/mote-ptx-counts" "${presets[@]%.toml}" "$root"/bench/survey/*.toml
