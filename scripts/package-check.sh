#!/usr/bin/env bash
# Builds and runs tests/consumer against each form that Mote is distributed in. FetchContent clones the last commit on
# main, so it does not see uncommitted changes. The test suite covers find_package and pkg-config for the shared
# libraries.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" git
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# consume NAME [CMake options]: configures, builds and runs the consumer project.
consume() {
  local name=$1
  shift
  cmake -S "$root/tests/consumer" -B "$work/$name" -G Ninja -DCMAKE_BUILD_TYPE=Release "$@" >/dev/null
  cmake --build "$work/$name" --parallel "$(nproc)" >"$work/log" || { cat "$work/log" && return 1; }
  "$work/$name/consumer"
  echo "passed: $name"
}

consume static-fetch-content "-DMOTE_URL=file://$root" -DMOTE_SHARED=OFF -DMOTE_INSTALL=ON
cmake --install "$work/static-fetch-content" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/static"
consume static-find-package "-DCMAKE_PREFIX_PATH=$work/static"
read -ra flags < <(PKG_CONFIG_PATH=$(echo "$work"/static/lib*/pkgconfig) pkg-config --cflags --libs mote)
c++ -std=c++20 -DWITH_RENDER "$root/tests/consumer/main.cpp" "${flags[@]}" -o "$work/consumer"
"$work/consumer"
echo "passed: static-pkg-config"

consume core-subdirectory "-DMOTE_CHECKOUT=$root" -DMOTE_RENDER=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{GLEW,OpenGL,glfw3,GTest}=ON \
  --no-warn-unused-cli

build default mote_program
cpack --config "$root/build/CPackConfig.cmake" -B "$work/pack" >/dev/null
mkdir "$work/archive"
tar -xf "$work"/pack/*.tar.gz -C "$work/archive" --strip-components=1
"$work/archive/bin/mote" render wells -o "$work/wells.png"
if ldd "$work/archive/bin/mote" | grep -E 'fmt|glfw|hwy|mote|spng|tbb|tiny|toml' | grep -v "=> $work/archive"; then
  echo "The archive lacks those libraries." >&2
  exit 1
fi
consume archive "-DCMAKE_PREFIX_PATH=$work/archive"
