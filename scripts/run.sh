#!/usr/bin/env bash
# Installs any missing packages, builds Mote, and runs `mote` with this script's arguments.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}"
build default mote_program
exec "$root/build/bin/mote" "$@"
