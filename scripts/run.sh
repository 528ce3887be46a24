#!/usr/bin/env bash
# Installs what is missing, builds Mote, and starts it with these arguments.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}"
build default mote_program
exec "$root/build/bin/mote" "$@"
