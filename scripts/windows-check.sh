#!/usr/bin/env bash
# Cross-builds for Windows with MinGW on Debian, and runs the tests and the demo under Wine. The libraries are built
# once, from Debian's source packages.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_missing cmake ninja-build pkg-config dpkg-dev g++-mingw-w64-x86-64-posix libz-mingw-w64-dev libstb-dev \
  wine wine64 xvfb xauth libgl1-mesa-dri libglx-mesa0
work=$root/build-windows
prefix=$work/prefix
mingw=x86_64-w64-mingw32

# cross_build SOURCE BUILD [CMake options]: configures and builds a project with MinGW.
cross_build() {
  cmake -S "$1" -B "$2" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
    -DCMAKE_{C_COMPILER=$mingw-gcc-posix,CXX_COMPILER=$mingw-g++-posix,RC_COMPILER=$mingw-windres} \
    "-DCMAKE_FIND_ROOT_PATH=$prefix;/usr/$mingw" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
    "-DCMAKE_INSTALL_PREFIX=$prefix" --no-warn-unused-cli -Wno-dev "${@:3}" >/dev/null
  cmake --build "$2" --parallel "$(nproc)"
}

# library PACKAGE [CMake options]: cross-builds and installs a Debian source package, unless that was already done.
library() {
  [[ ! -e $work/$1/ready ]] || return 0
  fetch_source "$work" "$1"
  local source=("$work/$1/$1"-*/)
  case $1 in
    glew) source=("${source[0]}build/cmake") ;;
    imgui) cp "$root/cmake/imgui-for-mingw.cmake" "${source[0]}CMakeLists.txt" ;;
    glm) : >"${source[0]}test/CMakeLists.txt" ;;
    # Debian's build files for tinyexr assume ELF shared libraries, so build it as a static library.
    tinyexr) sed -i 's/tinyexr SHARED/tinyexr STATIC/' "${source[0]}CMakeLists.txt" ;;
  esac
  cross_build "${source[0]}" "$work/$1/build" -DBUILD_TESTING=OFF "${@:2}" >/dev/null
  cmake --install "$work/$1/build" >/dev/null
  touch "$work/$1/ready"
}

library cxxopts -DCXXOPTS_BUILD_{EXAMPLES,TESTS}=OFF
library fast-float
library fmtlib -DFMT_{DOC,TEST}=OFF
library glew -DBUILD_UTILS=OFF -DBUILD_SHARED_LIBS=OFF
library glfw3 -DGLFW_BUILD_{DOCS,EXAMPLES,TESTS}=OFF
library glm
library googletest -DCMAKE_CXX_FLAGS_RELEASE=-O0
library highway -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
library imgui
library libspng -DBUILD_EXAMPLES=OFF
library nlohmann-json3 -DJSON_BuildTests=OFF
library onetbb -DTBB_{TEST,STRICT,ENABLE_IPO}=OFF -DTBBMALLOC_BUILD=OFF
library rapidcheck -DRC_ENABLE_{TESTS,EXAMPLES}=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O0
library tinyexr
library tinyobjloader
library tomlplusplus

cross_build "$root" "$work/mote" -DMOTE_{TESTS,STRICT}=ON -DMOTE_{BENCH,CUDA}=OFF

runtime=$(dirname "$("$mingw-g++-posix" -print-libgcc-file-name)")
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEPATH="$prefix/bin;$prefix/lib;$runtime;/usr/$mingw/lib" LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml='
programs=$work/mote/bin
# shellcheck disable=SC2016  # the inner shell expands the variables
run() { xvfb-run -a -s '-screen 0 1300x800x24' sh -c 'wine "$@"; status=$?; wineserver -w; exit $status' - "$@"; }

run "$programs/mote.exe" info
run "$programs/mote-tests.exe" --gtest_brief=1 "--gtest_filter=-*/cuda" "$@"
# Check that the program handles folder and file names outside ASCII.
mkdir -p "$work/dépôt 粒子"
cd "$work/dépôt 粒子"
rm -f ./*
run "$programs/mote.exe" show fountain >"fontaine 水.toml"
run "$programs/mote.exe" "fontaine 水.toml" --frames 120 -o "fenêtre.png"
run "$programs/mote.exe" render sprite-fire -o "火.png"
ls -l "fenêtre.png" "火.png"
