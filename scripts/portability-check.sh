#!/usr/bin/env bash
# Looks, on Linux, for problems that would break the build on other platforms. It parses every source against the
# current releases of Mote's dependencies and a libc++ configured to resemble MSVC's and Apple's standard libraries, and
# parses the CUDA host code for ARM too. It then builds the CUDA kernels with the oldest supported toolkit. Run
# scripts/test.sh first, because this script reads that build's compile commands.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if ! command -v micromamba >/dev/null; then
  echo "This check takes its compilers and libraries from conda-forge, so it needs micromamba on the PATH." >&2
  exit 1
fi
install_missing libc6-dev-arm64-cross
work=$root/build-portability

# environment NAME PACKAGES...: creates a conda-forge environment, unless it already exists with the same packages.
environment() {
  [[ $(cat "$work/$1/packages.txt" 2>/dev/null) == "${*:2}" ]] && return
  rm -rf "${work:?}/$1"
  micromamba create --yes --quiet --prefix "$work/$1" --override-channels --channel conda-forge "${@:2}" >&2
  echo "${*:2}" >"$work/$1/packages.txt"
}

environment current clangxx=22 libcxx-devel=22 'fmt>=12' 'libhwy>=1.3' 'glm>=1' 'imgui>=1.92' 'fast_float>=8'
environment cuda-12.0 {cuda-nvcc-tools,cuda-nvcc-impl,cuda-cudart-dev,cuda-cudart-static,cuda-cccl}=12.0
# Only these libraries' headers replace the system's.
mkdir -p "$work/headers"
ln -sf "$work"/current/include/{fmt,hwy,glm,fast_float,im*.h} "$work/headers"
/usr/bin/python3 "$root/scripts/syntax.py" "$root/build" "$work/current" "$work/headers" "$work"/cuda-12.0/targets/*/include

# conda-forge splits the toolkit over two folders, and CMake expects one.
toolkit=$work/toolkit
mkdir -p "$toolkit"
cp -aln "$work"/cuda-12.0/{bin,nvvm} "$toolkit"
ln -sfn "$work/cuda-12.0/targets" "$toolkit/targets"
ln -sfn "$work"/cuda-12.0/targets/*/lib "$toolkit/lib64"

# configure NAME EXPECTED [CMake options]: configures Mote inside a parent project that sets its own CUDA architectures,
# and checks that the CUDA backend is reported as EXPECTED (TRUE or OFF).
configure() {
  rm -rf "${work:?}/$1"
  if ! cmake -S "$root/tests/consumer" -B "$work/$1" -G Ninja -DCMAKE_BUILD_TYPE=Release "-DMOTE_CHECKOUT=$root" \
    -DCMAKE_CUDA_ARCHITECTURES=52 "${@:3}" >"$work/log" 2>&1 || ! grep -q "Mote's CUDA backend: $2" "$work/log"; then
    cat "$work/log" >&2
    return 1
  fi
}

configure oldest TRUE "-DCMAKE_CUDA_COMPILER=$toolkit/bin/nvcc" -DMOTE_CUDA_ARCHITECTURES=75
cmake --build "$work/oldest" --parallel "$(nproc)" --target mote_kernels >"$work/log" || { cat "$work/log" && exit 1; }
echo "passed: the kernels with CUDA 12.0, in a project for architecture 52"
configure refused OFF "-DCMAKE_CUDA_COMPILER=$toolkit/bin/nvcc" "-DCMAKE_CUDA_HOST_COMPILER=$work/current/bin/clang++"
echo "passed: an nvcc that refuses the host's compiler leaves CUDA out"
