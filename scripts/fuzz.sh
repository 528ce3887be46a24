#!/usr/bin/env bash
# Fuzzes the expression, FGA and NPY readers with libFuzzer. The argument is the seconds to run each (default 600).
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"

install_missing "${build_packages[@]}" clang libclang-rt-dev
seconds=${1:-600}
work=$root/build/fuzz
mkdir -p "$work"/corpus/{expression,fga,npy}
flags=(-std=c++20 -O1 -g -fno-sanitize-recover=all -Icore/include -Icore/src -Icore -isystem /usr/include/stb)
objects=()
for source in core/src/expression/*.cpp core/src/base/{diagnostics,machine,memory,workers}.cpp \
  core/src/io/{dump,file,grids,jpeg_tga,npy,output_file,picture,png,text}.cpp; do
  objects+=("$work/$(basename "$source").o")
  clang++ "${flags[@]}" -fsanitize=fuzzer-no-link,address,undefined -c "$source" -o "${objects[-1]}"
done

# Seed each corpus with sample inputs.
printf '%s' 'age < k && !pointer_down ? curl(position * 2) / noise(v.xy) : mix(v, vec3(random(3), 1e3, id), pow(time, -2))' \
  >"$work/corpus/expression/vector"
printf '%s' 'smoothstep(0, 1, atan(length(cross(v, velocity)), mod(exp(age), log(.5f)))) + dot(normalize(v), v.zyx)' \
  >"$work/corpus/expression/scalar"
printf '2,1,1,\r\n-1,-1,0,\r\n1,1,0,\r\n1,2e0,+3,\r\n4,5,6' >"$work/corpus/fga/field"
npy() { printf '\x93NUMPY\x01\x00\x76\x00%-118s%048d' "{'descr': $2, 'fortran_order': $3, 'shape': ($4), }" 0 >"$work/corpus/npy/$1"; }
npy vectors "'<f4'" False '1, 2, 2, 3'
npy heights "'<i2'" True '3, 4'
npy particles "[('id', '<u8'), ('x', '<f4'), ('y', '<f4'), ('z', '<f4'), ('size', '<f4')]" False '2,'

runs=()
for target in expression fga npy; do
  clang++ "${flags[@]}" -fsanitize=fuzzer,address,undefined "tests/fuzz/${target}_fuzz.cpp" "${objects[@]}" \
    -lfmt -lspng -ltbb -o "$work/$target"
  "$work/$target" -max_total_time="$seconds" -timeout=10 -artifact_prefix="$work/$target-" "$work/corpus/$target" \
    >"$work/$target.log" 2>&1 &
  runs+=($!)
done
status=0
for run in "${runs[@]}"; do
  wait "$run" || status=1
done
tail -n 2 "$work"/*.log
exit $status
