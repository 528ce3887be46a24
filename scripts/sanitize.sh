#!/usr/bin/env bash
# Runs the tests under the address and undefined-behaviour sanitizers, with the double standing in for CUDA.
# Arguments go to ctest.
set -euo pipefail
source "$(dirname "$0")/common.sh"

MOTE_CUDA=OFF install_for_tests
install_missing clang libclang-rt-dev
work=$root/build-sanitize
CC=clang CXX=clang++ cmake -S "$root" -B "$work" -G Ninja -DMOTE_TESTS=ON -DMOTE_CUDA=OFF -DCMAKE_BUILD_TYPE=Sanitize \
  "-DCMAKE_CXX_FLAGS=-O1 -fsanitize=address,undefined -fno-sanitize-recover=all" >/dev/null
cmake --build "$work" --parallel "$(nproc)"
# The installed library's hosts are built without the sanitizers, so they cannot load it.
ctest --test-dir "$work" --parallel "$(nproc)" --output-on-failure --no-tests=error --exclude-regex '^Installed' "$@"
