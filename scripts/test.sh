#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Arguments go to ctest.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_for_tests
build test
# A backend that should run here fails the tests if it cannot start. MOTE_REQUIRE, if it is set, names them instead.
required=cpu,gl
if [[ ${MOTE_CUDA:-ON} != OFF ]] && has_nvcc; then
  if ! grep -q "Mote's CUDA backend: TRUE" "$root/build/configure.log"; then
    cat "$root/build/configure.log" >&2
    echo "There is an nvcc, but CUDA was not built, so its tests cannot run. MOTE_CUDA=OFF goes without them." >&2
    exit 1
  fi
  ! has_nvidia_card || required+=,cuda
fi
export MOTE_REQUIRE=${MOTE_REQUIRE-$required}
echo "Required: $MOTE_REQUIRE"
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
