#!/usr/bin/env bash
# Remakes docs/gallery by running the commands that docs/gallery.md shows.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" ffmpeg
build default mote_program
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
# shellcheck disable=SC2016
grep -o 'mote render [^`]*' "$root/docs/gallery.md" | while read -r -a words; do
  "$root/build/bin/mote" "${words[@]:1}"
  picture=${words[-1]}
  ffmpeg -nostdin -loglevel error -y -i "$picture" -q:v 4 "$root/docs/gallery/${picture%.png}.jpg"
done
