#!/usr/bin/env bash
# Runs the tests of the threaded code under ThreadSanitizer. Arguments go to ctest.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_for_tests
install_missing clang libclang-rt-dev dpkg-dev
work=$root/build-threads
export CC=clang CXX=clang++

# The sanitizer cannot see how an uninstrumented oneTBB orders its threads, and would report every parallel loop.
if [[ ! -e $work/onetbb/ready ]]; then
  fetch_source "$work" onetbb
  cmake -S "$work"/onetbb/onetbb-*/ -B "$work/onetbb/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DTBB_SANITIZE=thread \
    -DTBB_{TEST,STRICT,ENABLE_IPO}=OFF -DTBBMALLOC_BUILD=OFF "-DCMAKE_INSTALL_PREFIX=$work/prefix" >/dev/null
  cmake --build "$work/onetbb/build" --parallel "$(nproc)" --target install >/dev/null
  touch "$work/onetbb/ready"
fi

# The kernels are built for one instruction set, because their threads do the same work with any. The sanitizer's
# operator new replaces the one with which a test counts allocations, so that test is left out.
flags=(-O1 -gline-tables-only -fsanitize=thread -march=haswell -maes -DHWY_COMPILE_ONLY_STATIC)
cmake -S "$root" -B "$work/mote" -G Ninja -DMOTE_TESTS=ON -DMOTE_CUDA=OFF -DCMAKE_BUILD_TYPE=Sanitize \
  "-DCMAKE_CXX_FLAGS=${flags[*]}" "-DCMAKE_PREFIX_PATH=$work/prefix" \
  -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-multiple-definition >/dev/null
cmake --build "$work/mote" --parallel "$(nproc)" --target mote-tests

# Mesa is not instrumented either, so it is kept from starting threads. The GPU backends start none of their own.
export LP_NUM_THREADS=0 MESA_SHADER_CACHE_DISABLE=true MOTE_REQUIRE=cpu,gl TSAN_OPTIONS=halt_on_error=1
ctest --test-dir "$work/mote" --parallel "$(nproc)" --output-on-failure --no-tests=error \
  --tests-regex '^(Bake|CApi|Cpu|Dump|Embedding|Expression|Fluid|Post|PreparedEffect)\.|/cpu$' \
  --exclude-regex AllocatesNothing "$@"
