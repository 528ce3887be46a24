#!/usr/bin/env bash
# Runs the tests under the address and undefined-behaviour sanitizers, those of the CUDA backend too if there is nvcc.
# Arguments go to ctest.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_for_tests
install_missing clang libclang-rt-dev
work=$root/build-sanitize
# The step kernel takes minutes to instrument, so it is built for one instruction set, AVX2, and the checks on every
# pointer, which keep its vectors out of registers, are left to the address sanitizer.
flags=(-O1 "-fsanitize=address,undefined" "-fno-sanitize=null,alignment,object-size,pointer-overflow"
  -fno-sanitize-recover=all -march=haswell -maes -DHWY_COMPILE_ONLY_STATIC)
CC=clang CXX=clang++ cmake -S "$root" -B "$work" -G Ninja -DMOTE_TESTS=ON -DCMAKE_BUILD_TYPE=Sanitize \
  -DMOTE_CUDA_ARCHITECTURES=75 "-DCMAKE_CXX_FLAGS=${flags[*]}" >/dev/null
cmake --build "$work" --parallel "$(nproc)"
# What Mesa's driver holds looks leaked once GLFW unloads it, so nothing is unloaded. The C library does leak its list
# of locale folders.
echo 'int dlclose(void* library) { return 0; }' | clang -shared -fPIC -x c - -o "$work/keep.so"
echo leak:argz_add_sep >"$work/leaks.txt"
export LD_PRELOAD=$work/keep.so LSAN_OPTIONS=suppressions=$work/leaks.txt:print_suppressions=0
# The installed library's hosts are built without the sanitizers, so they cannot load it. One test caps the address
# space, which the sanitizer needs, and others measure memory, which it multiplies.
ctest --test-dir "$work" --parallel "$(nproc)" --output-on-failure --no-tests=error \
  --exclude-regex '^Installed|^PeakMemory|FailuresExitWithOne' "$@"
