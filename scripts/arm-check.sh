#!/usr/bin/env bash
# Cross-builds for 64-bit ARM on Debian, and runs the tests that need no OpenGL under qemu. The determinism test must
# give the same hash as on x86.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_missing cmake ninja-build pkg-config g++-aarch64-linux-gnu qemu-user
work=$root/build-arm
sysroot=$work/sysroot
if [[ ! -e $sysroot/ready ]]; then
  # Download the arm64 libraries and unpack them into a sysroot, without installing them on this system.
  mkdir -p "$work"/apt/{lists,archives}/partial "$sysroot"
  touch "$work/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$work/apt/lists"
    -o "Dir::State::status=$work/apt/status" -o "Dir::Cache=$work/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  mapfile -t libraries < <(printf '%s\n' "${build_packages[@]}" "${test_packages[@]}" | grep -- '-dev$' | grep -Ev 'epoxy|scenegraph|sdl')
  "${apt[@]}" install -y --download-only --no-install-recommends "${libraries[@]}"
  for package in "$work"/apt/archives/*.deb; do
    dpkg-deb -x "$package" "$sysroot"
  done
  # Redirect absolute symbolic links into the sysroot.
  find "$sysroot" -type l -lname '/*' | while read -r link; do
    ln -sfn "$sysroot$(readlink "$link")" "$link"
  done
  touch "$sysroot/ready"
fi

export PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig
cmake -S "$root" -B "$work" -G Ninja -DMOTE_TESTS=ON -DMOTE_CUDA=OFF -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_{C_COMPILER=aarch64-linux-gnu-gcc,CXX_COMPILER=aarch64-linux-gnu-g++} \
  "-DCMAKE_SYSROOT=$sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
  -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 >/dev/null
cmake --build "$work" --parallel "$(nproc)" --target mote-tests
run=(env -u DISPLAY __EGL_VENDOR_LIBRARY_FILENAMES=/none qemu-aarch64 -L "$sysroot")
"${run[@]}" "$work/bin/mote" info
# These tests are skipped because each takes many minutes under emulation.
long='*.TracersStayEvenlySpreadForAMinute:*.ASteadyFrameAllocatesNothing:*.SavingThenLoadingIsTheIdentity'
"${run[@]}" "$work/bin/mote-tests" --gtest_brief=1 \
  "--gtest_filter=-Command.*:Window.*:Installed.*:PeakMemory.*:Host.*:GlTest.*:*/gl:*/cuda:*Picture.*:$long"
