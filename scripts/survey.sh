#!/usr/bin/env bash
# Times a dozen effects through every interface, and prints the tables in docs/performance.md. Arguments are passed to
# bench/survey.py.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_for_tests
install_missing xauth
build test mote-bench mote_program
display=()
[[ -n ${DISPLAY:-} ]] || display=(xvfb-run -a -s '-screen 0 1400x900x24')
exec "${display[@]}" python3 -B "$root/bench/survey.py" "$root/build/bin" "$@"
