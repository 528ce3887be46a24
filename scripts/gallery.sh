#!/usr/bin/env bash
# Regenerates the pictures in docs/gallery by running the commands shown in docs/gallery.md.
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
"$root/build/bin/mote" bake fire --loop --normals -o baked.png
ffmpeg -nostdin -loglevel error -y -f lavfi -i color=0x203040:2048x256 -i baked.png -i baked_normal.png \
  -filter_complex '[0][1]overlay[a];[2]crop=2048:256:0:0[b];[a][b]vstack' -frames 1 -q:v 4 "$root/docs/gallery/baked-fire.jpg"
