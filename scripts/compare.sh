#!/usr/bin/env bash
# Benchmarks Mote against NVIDIA Warp, and prints the tables in docs/performance.md. Arguments are passed to
# bench/compare.py.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_for_tests
install_missing python3-venv
build test mote-bench
if [[ ! -e $root/build/warp/ready ]]; then
  python3 -m venv "$root/build/warp"
  "$root/build/warp/bin/pip" install --quiet "warp-lang>=1.20" matplotlib numpy >&2
  touch "$root/build/warp/ready"
fi
exec "$root/build/warp/bin/python" -B "$root/bench/compare.py" "$root/build/bin/mote-bench" "$@"
