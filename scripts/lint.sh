#!/usr/bin/env bash
# Checks the format, lint and direction of includes of all code.
# Run scripts/test.sh first: clang-tidy reads its compile commands.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"

install_missing clang-format clang-tidy mypy python3-pyflakes shellcheck
git ls-files '*.c' '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' '*.inc' '*.glsl' '*.vert' '*.geom' '*.frag' | xargs clang-format --dry-run --Werror
/usr/bin/python3 scripts/includes.py
shellcheck --external-sources --source-path=SCRIPTDIR --source-path=. scripts/*.sh .ci/run
/usr/bin/python3 -m pyflakes apps bench scripts
mypy --strict --ignore-missing-imports --allow-untyped-decorators --cache-dir=build/mypy apps bench scripts
/usr/bin/python3 scripts/tidy.py build
