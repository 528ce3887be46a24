#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Arguments go to ctest.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_for_tests
build test
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
